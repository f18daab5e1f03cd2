/* Stalls that send no event: short ones, which the kernel sums, and those that have not ended. */
#ifndef GCTRACE_TRACE_STALLS_H
#define GCTRACE_TRACE_STALLS_H

#include "trace/backlog.h"

struct stall_sums;

struct stall_sums *stall_sums_new(void);
void stall_sums_free(struct stall_sums *sums);
/* Passes on an event for each thread's short stalls of one kind since the call before. */
void stall_sums_report(struct stall_sums *sums, struct backlog *backlog);

/* Those that had been open for `least_ns` at `end_ns`, as an array of struct stall_event. */
GArray *stalls_open(const struct target *target, uint64_t end_ns, uint64_t least_ns);

#endif
