#include "sched/span.h"

#include "sched/spent.h"
#include "sched/wait.h"

/* A thread that has stopped for the pause is off its CPU within this time. */
#define SWITCH_NS 200000ULL

/* Global, so that the verifier looks at its branches once and not for each round of a loop. */
DECLARE_GLOBAL(history_add, struct watch *watch, __u64 index, __u64 from_ns, __u64 to_ns);

__noinline GLOBAL(history_add, struct watch *watch, __u64 index, __u64 from_ns, __u64 to_ns)
{
	const struct span *span;
	__u64 state;

	if (!watch || index >= watch->span_count)
		return false;
	span = &watch->history[index % HISTORY_SPANS];
	if (span->to_ns <= from_ns)
		return false;
	state = span->state;
	if (state < STATE_COUNT)
		watch->sum.ns[state] +=
			excess(least(span->to_ns, to_ns), greatest(span->from_ns, from_ns));
	return true;
}

GLOBAL(history_sum, struct watch *watch, __u64 from_ns, __u64 to_ns)
{
	if (!watch)
		return 0;
	watch->sum = (struct spent){ 0 };
	for (__u64 back = 1; back <= HISTORY_SPANS; back++)
		if (!history_add(watch, watch->span_count - back, from_ns, to_ns))
			break;
	return 0;
}

/* A thread with no role keeps only its longest wait, in case it turns out to matter. */
int wait_start(struct thread *thread, __u32 cause, __u64 start_ns, __u64 length_ns)
{
	if (!thread || length_ns < LONG_WAIT_NS || !IS_WAIT(cause) ||
	    (!thread->role && length_ns <= thread->wait.duration_ns))
		return false;
	wait_reset(&thread->wait, start_ns, length_ns);
	thread->wait.cause = cause;
	return true;
}

GLOBAL(worker_judge, struct thread *thread, struct watch *watch)
{
	if (!thread || !watch || spent_delay_ns(&thread->spent) <= spent_delay_ns(&watch->slowest))
		return 0;
	watch->slowest = thread->spent;
	watch->slowest.ns[GCTRACE_DELAY_RUNNING] = 0;
	watch->has_only_run = false;
	return 0;
}

int reached_by_now(struct thread *thread, struct watch *watch, __u64 *reached_ns);

/* When the pause was reached, or 0 if it has not been. The current thread must be the target's. */
__noinline int reached_by_now(struct thread *thread, struct watch *watch, __u64 *reached_ns)
{
	struct target_slot *owner = thread ? target_by_id(thread->owner) : NULL;

	if (!owner || !watch || !reached_ns)
		return 0;
	*reached_ns = watch->reached_ns;
	if (!*reached_ns)
		*reached_ns = clock_reading(&owner->clocks, owner->clocks.reached_ns_at);
	if (*reached_ns < watch->begin_ns)
		*reached_ns = 0;
	return 0;
}

GLOBAL(arrival_judge, struct thread *thread, struct watch *watch, __u64 ran_ns, __u64 now_ns)
{
	__u64 reached_ns = 0;

	if (!thread || !watch)
		return 0;
	reached_by_now(thread, watch, &reached_ns);
	/* The coordinator may see that a thread has stopped before the scheduler does. */
	if (reached_ns && (ran_ns > reached_ns || now_ns > reached_ns + SWITCH_NS))
		return 0;
	if (!was_mostly_busy(thread, watch, now_ns) || !try_lock(&watch->keeping))
		return 0;
	watch->has_waited = true;
	watch->arrived_ns = now_ns;
	watch->late = thread->spent;
	bpf_get_current_comm(watch->late_name, sizeof(watch->late_name));
	wait_copy(&watch->late_wait, &thread->wait);
	unlock(&watch->keeping);
	return 0;
}
