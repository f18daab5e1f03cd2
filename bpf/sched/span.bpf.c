#include "sched/span.h"

#include "sched/spent.h"
#include "sched/wait.h"

/* A thread that has stopped for the pause is off its CPU within this time. */
#define SWITCH_NS 200000ULL

int coordinator_spent(struct watch *watch, __u32 state, __u64 to_ns)
{
	struct span *span;

	if (!watch || state >= STATE_COUNT || to_ns <= watch->since_ns)
		return 0;
	watch->own.ns[state] += to_ns - watch->since_ns;
	watch->has_only_run &= state == GCTRACE_DELAY_RUNNING;
	if (!watch->has_waited && state != GCTRACE_DELAY_RUNNING)
		watch->head.ns[state] += to_ns - watch->since_ns;
	span = &watch->history[watch->span_count++ % HISTORY_SPANS];
	*span = (struct span){ watch->since_ns, to_ns, state };
	watch->since_ns = to_ns;
	return 0;
}

/* Global, so that the verifier looks at its branches once and not for each round of a loop. */
int history_add(struct watch *watch, __u64 index, __u64 from_ns, __u64 to_ns);

__noinline int history_add(struct watch *watch, __u64 index, __u64 from_ns, __u64 to_ns)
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

int history_sum(struct watch *watch, __u64 from_ns, __u64 to_ns)
{
	if (!watch)
		return 0;
	watch->sum = (struct spent){ 0 };
	for (__u64 back = 1; back <= HISTORY_SPANS; back++)
		if (!history_add(watch, watch->span_count - back, from_ns, to_ns))
			break;
	return 0;
}

int part_credit(struct thread *thread, struct watch *watch, __u32 state, __u64 length_ns,
		__u64 awaited_ns);

/* `awaited_ns` is how much of it the coordinator spent waiting. */
__noinline int part_credit(struct thread *thread, struct watch *watch, __u32 state, __u64 length_ns,
			   __u64 awaited_ns)
{
	if (!thread || !watch || state >= STATE_COUNT || !length_ns)
		return 0;
	thread->since_ns += length_ns;
	thread->spent.ns[state] += length_ns;
	if (thread->role == ROLE_WORKER)
		__sync_fetch_and_add(&watch->work.ns[state], awaited_ns);
	else if (thread->role == ROLE_COORDINATOR)
		coordinator_spent(watch, state, thread->since_ns);
	return 0;
}

int wait_start(struct thread *thread, __u32 cause, __u64 start_ns, __u64 length_ns);

/* A thread with no role keeps only its longest wait, in case it turns out to matter. */
__noinline int wait_start(struct thread *thread, __u32 cause, __u64 start_ns, __u64 length_ns)
{
	struct wait *wait;

	if (!thread || length_ns < LONG_WAIT_NS || !IS_WAIT(cause) ||
	    (!thread->role && length_ns <= thread->wait.duration_ns))
		return false;
	wait = &thread->wait;
	__builtin_memset(wait, 0, offsetof(struct wait, names));
	wait->start_ns = start_ns;
	wait->duration_ns = length_ns;
	wait->cause = cause;
	wait->syscall = NO_SYSCALL;
	wait->stack[0] = '\0';
	return true;
}

int span_close(struct thread *thread, struct watch *watch, __u32 first, __u64 first_ns,
	       __u64 now_ns)
{
	__u64 from_ns, length_ns, clock_ns, awaited_ns;
	__u32 state;

	if (!thread || !watch)
		return false;
	if (thread->pause_ns != watch->begin_ns) {
		thread->pause_ns = watch->begin_ns;
		thread->spent = (struct spent){ 0 };
		thread->wait.duration_ns = 0;
	}
	from_ns = greatest(thread->since_ns,
			   thread->role == ROLE_COORDINATOR ? watch->since_ns : watch->begin_ns);
	length_ns = excess(now_ns, from_ns);
	first_ns = least(first_ns, length_ns);
	clock_ns = waited_ns(watch, now_ns);
	awaited_ns = excess(clock_ns, thread->waited_mark_ns);
	thread->waited_mark_ns = clock_ns;
	thread->since_ns = from_ns;

	state = thread->state;
	if (thread->role == ROLE_COORDINATOR && state == STATE_SLEEPING && length_ns > POLL_NS)
		state = GCTRACE_DELAY_BLOCKED;
	part_credit(thread, watch, first, first_ns, least(awaited_ns, first_ns));
	part_credit(thread, watch, state, length_ns - first_ns, excess(awaited_ns, first_ns));

	if (thread->role == ROLE_WORKER && !awaited_ns)
		return false;
	if (first_ns > length_ns / 2)
		return wait_start(thread, first, from_ns, first_ns);
	return wait_start(thread, state, from_ns + first_ns, length_ns - first_ns);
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

int thread_arrived(struct thread *thread, struct watch *watch, __u64 ran_ns, __u64 now_ns)
{
	__u64 busy_ns = 0, reached_ns = 0;

	if (!thread || !watch || thread->role == ROLE_COORDINATOR)
		return 0;
	reached_by_now(thread, watch, &reached_ns);
	/* The coordinator may see that a thread has stopped before the scheduler does. */
	if (reached_ns && (ran_ns > reached_ns || now_ns > reached_ns + SWITCH_NS))
		return 0;
	/* A thread that was idle for a good part of the time was not being waited for. */
	spent_busy(&thread->spent, &busy_ns);
	if (busy_ns < excess(now_ns, watch->begin_ns) / 10 * 9 ||
	    __sync_lock_test_and_set(&watch->keeping, 1))
		return 0;
	watch->has_waited = true;
	watch->arrived_ns = now_ns;
	watch->late = thread->spent;
	bpf_get_current_comm(watch->late_name, sizeof(watch->late_name));
	wait_copy(&watch->late_wait, &thread->wait);
	watch->keeping = 0;
	return 0;
}
