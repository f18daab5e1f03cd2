"""Takes "COMMAND COUNT" lines, and answers each with the runtime's own account as JSON."""

import ctypes
import gc
import json
import mmap
import os
import platform
import sys
import threading
import time

kept: list = []
called_back: list = []
go = ctypes.CDLL(sys.argv[1]) if sys.argv[1:] else None


def churn(thousands: int) -> None:
    for _ in range(thousands * 1000):
        cycle: list = []
        cycle.append(cycle)


def keep(count: int) -> None:
    kept.extend([] for _ in range(count))


def collect(count: int) -> list:
    """Gives each one's length. Automatic collections would come between them."""
    lengths_ns = []
    gc.disable()
    for _ in range(count):
        start_ns = time.monotonic_ns()
        gc.collect()
        lengths_ns.append(time.monotonic_ns() - start_ns)
    gc.enable()
    return lengths_ns


def rush(count: int) -> float:
    """Gives the time for one collection of an empty generation."""
    start_ns = time.monotonic_ns()
    for _ in range(count):
        gc.collect(0)
    return (time.monotonic_ns() - start_ns) / count


def threads(count: int) -> None:
    running = [threading.Thread(target=churn, args=(50,)) for _ in range(count)]
    for thread in running:
        thread.start()
    for thread in running:
        thread.join()


def finalize(milliseconds: int) -> list:
    """Collects an object whose finalizer takes that long. Gives the finalizer's start and end."""
    times_ns = []

    class Slow:
        def __del__(self) -> None:
            times_ns.append(time.time_ns())
            time.sleep(milliseconds / 1000)
            times_ns.append(time.time_ns())

    gc.disable()
    cycle: list = [Slow()]
    cycle.append(cycle)
    del cycle
    gc.collect()
    return times_ns


def sample(count: int) -> None:
    """Four threads each look at all stacks that often. Without the GIL, that stops the world."""
    gc.disable()
    running = [
        threading.Thread(target=lambda: [len(sys._current_frames()) for _ in range(count)])
        for _ in range(4)
    ]
    for thread in running:
        thread.start()
    for thread in running:
        thread.join()


def count_callbacks(_: int) -> None:
    """gc.get_stats() leaves out the increments that only mark."""
    gc.callbacks.append(lambda phase, info: phase == "stop" and called_back.append(info))


def fork(count: int) -> list:
    """Gives the children's exit statuses."""
    statuses = []
    for _ in range(count):
        if not (child := os.fork()):
            churn(50)
            os._exit(0)
        churn(10)
        statuses.append(os.waitpid(child, 0)[1])
    return statuses


def collect_go(count: int) -> int:
    assert go
    return go.Collect(count)


def map_go_again(pages: int) -> None:
    """Maps code from the middle of the library, below the loader's mapping."""
    with open("/proc/self/maps") as maps:
        code = next(line for line in maps if sys.argv[1] in line and " r-xp " in line)
    offset = int(code.split()[2], 16) + 8 * mmap.PAGESIZE
    call = ctypes.CDLL(None).mmap
    call.argtypes = [ctypes.c_long] * 6
    protection = mmap.PROT_READ | mmap.PROT_EXEC
    descriptor = os.open(sys.argv[1], os.O_RDONLY)
    call.restype = ctypes.c_long
    low = 1 << 32
    assert call(low, pages * mmap.PAGESIZE, protection, mmap.MAP_PRIVATE, descriptor, offset) == low


def restart(_: int) -> None:
    """Execs the same interpreter and script, which answers in its place."""
    os.execv(sys.executable, sys.orig_argv)


def report(result: object) -> None:
    """Nothing is collected between the reading and the next command."""
    gc.disable()
    stats = gc.get_stats()
    count = sum(generation["collections"] for generation in stats)
    account = {"count": count, "version": platform.python_version(), "generations": stats}
    print(json.dumps({**account, "result": result, "called_back": called_back}), flush=True)


report(None)
for line in sys.stdin:
    command, argument = line.split()
    if command == "exit":
        os._exit(0)
    gc.enable()
    report(globals()[command](int(argument)))
