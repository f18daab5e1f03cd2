/*
 * Learns of a pause from the runtime's own clock readings (struct pause_clocks), which spares the
 * pause two probes. Nothing has to be recorded until the coordinator leaves its CPU or wakes
 * another thread, so it is enough to look then, and at the end.
 */
#ifndef GCTRACE_BPF_SCHED_CLOCKS_H
#define GCTRACE_BPF_SCHED_CLOCKS_H

#include "sched/watch.h"

/* Opens the current thread's pause, or has it reached, if its runtime's clock readings say so. */
int clocks_poll(struct thread *thread);

#endif
