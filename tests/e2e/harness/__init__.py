"""Runs gctrace against real JVMs, for the end-to-end tests and the benchmarks.

A Lab starts everything and cleans it up. The oracle is the JVM's own log:

    jvm = lab.jvm(jdks.by_major(21), "ZGC")
    tracer = lab.trace(jvm)            # returns once the probes are live
    jvm.send("allocate 100", "gc")     # returns once the JVM has done it
    jvm.exit()
    tracer.wait()
    assert_matches_log(tracer, jvm)
"""

from . import jdks
from .environment import BUILD, GCTRACE, WORKLOADS, missing
from .jvm import Jvm
from .lab import Lab
from .oracle import assert_matches_log, assert_traces_correctly
from .process import Process, wait_until
from .tracer import Record, Tracer

__all__ = [
    "BUILD",
    "GCTRACE",
    "WORKLOADS",
    "Jvm",
    "Lab",
    "Process",
    "Record",
    "Tracer",
    "assert_matches_log",
    "assert_traces_correctly",
    "jdks",
    "missing",
    "wait_until",
]
