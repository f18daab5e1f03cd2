"""Uses CPU time on threads that end at different times, and prints its own account of it.

It waits for a line of input between the two accounts, and then ends as its argument says: `exit`
or `kill`.
"""

import os
import signal
import sys
import threading
import time

SECONDS_EACH = 0.15


def work() -> None:
    end = time.thread_time() + SECONDS_EACH
    while time.thread_time() < end:
        pass


def work_on_a_thread_that_ends() -> None:
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()


def work_and_stay(done: threading.Event) -> None:
    work()
    done.set()
    signal.pause()


def main() -> None:
    work_on_a_thread_that_ends()
    print(time.process_time_ns(), flush=True)
    input()
    work_on_a_thread_that_ends()
    done = threading.Event()
    threading.Thread(target=work_and_stay, args=[done]).start()
    done.wait()
    work()
    print(time.process_time_ns(), flush=True)
    if sys.argv[1] == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    os._exit(0)


main()
