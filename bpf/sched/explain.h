/* The steps of a watch that are shared with open.bpf.c and divide.bpf.c. */
#ifndef GCTRACE_BPF_SCHED_EXPLAIN_H
#define GCTRACE_BPF_SCHED_EXPLAIN_H

#include "sched/watch.h"

/*
 * Makes `thread` the coordinator of a watch from `now_ns` on. `number` is one to use again, or 0.
 * Returns its number, or 0 if none is free.
 */
DECLARE_GLOBAL(watch_start, struct target_slot *owner, struct thread *thread, __u64 number,
	       __u64 now_ns);
DECLARE_GLOBAL(watch_reached, struct watch *watch, __u64 now_ns);
/*
 * Fills in `watch->event.why`, once the coordinator has been credited up to `now_ns`. True if it
 * has waits to show.
 */
DECLARE_GLOBAL(watch_explain, struct watch *watch, __u64 start_ns, __u64 duration_ns, __u64 now_ns);
/* Takes the causes and waits of the pause's rest out of its explanation. */
DECLARE_GLOBAL(watch_divide, struct watch *watch, __u64 end_ns, __u64 duration_ns);
/* Makes those the explanation. True if it has waits. */
DECLARE_GLOBAL(watch_explain_rest, struct watch *watch);
/* A wait that was off the critical path explains nothing. True if any is left to show. */
int settle_waits(struct explanation *why);

#endif
