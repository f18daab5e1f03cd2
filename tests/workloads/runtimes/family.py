"""family.py ROLE ARGUMENT: a process that collects, or starts others that do.

Each appends "PID BEFORE AFTER" to the file $ACCOUNTS: its own count of collections when it began
its work, and at its end. With $RECORDS, it first waits until that file has its `attach` record.
"""

import ctypes
import gc
import os
import sys
import time


def collections() -> int:
    return sum(generation["collections"] for generation in gc.get_stats())


def wait_until_traced(runtime: str = "cpython") -> None:
    while path := os.environ.get("RECORDS"):
        with open(path) as records:
            if any(f'"pid":{os.getpid()},' in line and f'"{runtime}"' in line for line in records):
                return
        time.sleep(0.005)


def account(before: int, after: int) -> None:
    with open(os.environ["ACCOUNTS"], "a") as accounts:
        accounts.write(f"{os.getpid()} {before} {after}\n")


def collect(count: str) -> None:
    """The count is the only collections that it has once it is traced, but for its start's."""
    wait_until_traced()
    before = collections()
    for _ in range(int(count)):
        gc.collect()
    account(before, collections())


def live(seconds: str) -> None:
    time.sleep(float(seconds))
    account(0, collections())


def fork(counts: str) -> None:
    """One worker for each count, without exec."""
    for count in counts.split(","):
        if not os.fork():
            collect(count)
            return
    for _ in counts.split(","):
        os.wait()


def daemon(count: str) -> None:
    """Its grandchild works once both of the others have gone."""
    first = os.getpid()
    if os.fork():
        os.wait()
        return
    second = os.getpid()
    if os.fork():
        return
    os.setsid()
    while os.getppid() in (first, second):
        time.sleep(0.005)
    collect(count)


def load(library: str) -> None:
    wait_until_traced()
    go = ctypes.CDLL(library)
    wait_until_traced("go")
    account(go.Collect(0), go.Collect(7))


def application(environ: dict, start_response) -> list:
    """For gunicorn. A request for /N collects N times."""
    gc.disable()
    collect(environ["PATH_INFO"][1:])
    start_response("200 OK", [])
    return [b""]


if __name__ == "__main__":
    gc.disable()
    globals()[sys.argv[1]](sys.argv[2])
    os._exit(0)
