/*
 * A struct spent holds how many nanoseconds a thread was in each state. These add such sets up.
 */
#ifndef GCTRACE_BPF_SCHED_SPENT_H
#define GCTRACE_BPF_SCHED_SPENT_H

#include "sched/watch.h"

/* The time in all states but the idle ones. */
static __always_inline __u64 spent_busy_ns(const struct spent *spent)
{
	__u64 busy_ns = 0;

	FOR_EACH_CAUSE (state)
		busy_ns += spent->ns[state];
	return busy_ns;
}

/* The time in which it was kept from running. */
static __always_inline __u64 spent_delay_ns(const struct spent *spent)
{
	return spent_busy_ns(spent) - spent->ns[GCTRACE_DELAY_RUNNING];
}

/* A thread that was idle for a good part of the pause so far was not being waited for. */
static __always_inline bool was_mostly_busy(const struct thread *thread, const struct watch *watch,
					    __u64 now_ns)
{
	return spent_busy_ns(&thread->spent) >= excess(now_ns, watch->begin_ns) / 10 * 9;
}

/* Adds the busy time of `from`, shrunk in proportion if it is more than `limit_ns`. */
int spent_blend(struct spent *into, const struct spent *from, __u64 limit_ns);

#endif
