/*
 * Learns of a pause from the runtime's own clock readings (struct pause_clocks), which spares the
 * pause two probes. Nothing has to be recorded until the coordinator leaves its CPU or wakes
 * another thread, so it is enough to look then, and at the end.
 */
#ifndef GCTRACE_BPF_SCHED_CLOCKS_H
#define GCTRACE_BPF_SCHED_CLOCKS_H

#include "sched/watch.h"

/* The part of watch_of_current() that reads the target's memory. */
DECLARE_GLOBAL(clocks_read, struct thread *thread);

/*
 * Whether the readings have nothing more to tell until the end of this pause. An adopted watch may
 * have been opened after that end, and only the readings of the next pause will show it.
 */
static __always_inline bool clocks_are_known(const struct watch *watch)
{
	return watch && watch->reached_ns && !watch->is_adopted;
}

/*
 * Like watch_of(), for the current thread. First it opens that thread's pause, or has it reached,
 * if its runtime's clock readings say so.
 */
static __always_inline struct watch *watch_of_current(struct thread *thread)
{
	struct target_slot *owner = target_by_id(thread->owner);
	struct watch *watch = watch_in(owner, thread);

	if (!owner || (thread->role == ROLE_COORDINATOR && clocks_are_known(watch)) ||
	    (!thread->reads_clocks && !owner->clocks.thread_name[0]))
		return watch;
	clocks_read(thread);
	return watch_in(owner, thread);
}

#endif
