/* How a target's process ended. bpf/core/exit.bpf.c notes that for the processes that ask. */
#ifndef GCTRACE_TRACE_ENDING_H
#define GCTRACE_TRACE_ENDING_H

#include "trace/target.h"

/* It fails only for a process that has gone, or for lack of memory. Its ending is unknown then. */
void ending_follow(struct target *target);
/* When its threads began to exit or, if they have not, `otherwise_ns`. */
uint64_t ending_time_ns(const struct target *target, uint64_t otherwise_ns);
/* The CPU time of its threads that have exited, which in the end is all that the process used. */
uint64_t ending_cpu_ns(const struct target *target);
/* Sets the exit code or the signal, if the process has ended. */
void ending_describe(const struct target *target, struct detach *detach);

#endif
