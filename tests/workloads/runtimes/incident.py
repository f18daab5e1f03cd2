"""Holds many objects, prints "ready", and from the first line of input on serves "requests".

    incident.py THOUSANDS_KEPT THOUSANDS_A_REQUEST [gc.freeze()] [gc.set_threshold()]
"""

import gc
import sys
import time

kept: list = [[] for _ in range(int(sys.argv[1]) * 1000)]
if "gc.freeze()" in sys.argv:
    gc.freeze()
if "gc.set_threshold()" in sys.argv:
    gc.set_threshold(50_000)
print("ready", flush=True)
input()
while True:
    request: list = [[] for _ in range(int(sys.argv[2]) * 1000)]
    del request
    time.sleep(0.01)
