#include "sched/clocks.h"

#include "core/why.h"
#include "sched/task.h"

DECLARE_GLOBAL(clocks_follow, struct target_slot *owner, struct thread *thread, __u64 begin_ns,
	       __u64 reached_ns);

/* Returns the number of the watch on the pause that began then, or 0. */
__noinline GLOBAL(clocks_follow, struct target_slot *owner, struct thread *thread, __u64 begin_ns,
		  __u64 reached_ns)
{
	__u64 number;

	if (!owner || !thread)
		return 0;
	number = watch_of(thread) && thread->role == ROLE_COORDINATOR ? thread->watch + 1 : 0;
	/* A watch that was adopted begins later than its pause. */
	if (!number || thread->role_ns < begin_ns) {
		/* A new reading was taken since the thread came onto its CPU. */
		if (begin_ns < greatest(thread->since_ns, owner->live_since_ns) ||
		    begin_ns > bpf_ktime_get_ns())
			return 0;
		number = why_begin(owner, number, begin_ns);
	}
	if (number && reached_ns >= begin_ns)
		why_reached(owner, number, reached_ns);
	return (int)number;
}

static __always_inline bool has_the_name(const struct pause_clocks *clocks)
{
	__u64 name[THREAD_NAME_SIZE / 8] = { 0 };

	return clocks->thread_name[0] && bpf_get_current_comm(name, sizeof(name)) == 0 &&
	       name[0] == clocks->thread_name[0] && name[1] == clocks->thread_name[1];
}

GLOBAL(clocks_read, struct thread *thread)
{
	struct target_slot *owner = thread ? target_by_id(thread->owner) : NULL;
	__u64 begin_ns;

	if (!thread || !owner || (!thread->reads_clocks && !has_the_name(&owner->clocks)))
		return 0;
	begin_ns = clock_reading(&owner->clocks, owner->clocks.begin_ns_at);
	/* Between pauses, which is most of the time, one read of the target's memory is enough. */
	if (thread->role != ROLE_COORDINATOR && begin_ns < thread->since_ns)
		return 0;
	return clocks_follow(owner, thread, begin_ns,
			     clock_reading(&owner->clocks, owner->clocks.reached_ns_at));
}

GLOBAL(why_catch_up, struct target_slot *target, __u64 begin_ns, __u64 reached_ns)
{
	struct target_slot *owner = target ? target_by_id(target->why_owner) : NULL;
	struct thread *thread = owner ? thread_of(current_task()) : NULL;
	struct watch *watch;
	int number;

	if (!target || !owner || !thread)
		return 0;
	thread->reads_clocks = owner->clocks.begin_ns_at != 0;
	owner->clocks.thread_name[0] = 0;
	number = clocks_follow(owner, thread, begin_ns, reached_ns);
	if (number)
		return number;
	/* The end of an earlier pause was missed. Its watch would keep the hooks from looking. */
	watch = watch_of(thread);
	if (watch && thread->role == ROLE_COORDINATOR && thread->role_ns < begin_ns)
		watch->begin_ns = 0;
	if (begin_ns >= target->live_since_ns)
		return 0;
	/* It began before the attach, and was not seen then. Its time so far is unexplained. */
	return why_begin(owner, 0, bpf_ktime_get_ns());
}
