/*
 * A span is a stretch that one thread spent in one state, such as running or waiting for a disk.
 * When it ends during a pause, these add its length to the causes of that pause, in a way that
 * depends on whether the thread is the coordinator, a worker or neither (see watch.h).
 *
 * What every span takes is inline. A kernel that guards against speculation through returns makes
 * each call cost more than one of these steps.
 */
#ifndef GCTRACE_BPF_SCHED_SPAN_H
#define GCTRACE_BPF_SCHED_SPAN_H

#include "sched/watch.h"

/* Leaves the coordinator's time between two recent moments in `watch->sum`. */
DECLARE_GLOBAL(history_sum, struct watch *watch, __u64 from_ns, __u64 to_ns);
/* The rare parts of span_close() and thread_arrived(). */
int wait_start(struct thread *thread, __u32 cause, __u64 start_ns, __u64 length_ns);
DECLARE_GLOBAL(worker_judge, struct thread *thread, struct watch *watch);
DECLARE_GLOBAL(arrival_judge, struct thread *thread, struct watch *watch, __u64 ran_ns,
	       __u64 now_ns);

/* Credits the coordinator with the time from the end of its last span. */
static __always_inline void coordinator_spent(struct watch *watch, __u64 state, __u64 to_ns)
{
	__u64 from_ns = watch->since_ns;

	barrier_var(state);
	if (state >= STATE_COUNT || to_ns <= from_ns)
		return;
	watch->own.ns[state] += to_ns - from_ns;
	if (state != GCTRACE_DELAY_RUNNING) {
		watch->has_only_run = false;
		if (!watch->has_waited)
			watch->head.ns[state] += to_ns - from_ns;
	}
	watch->history[watch->span_count++ % HISTORY_SPANS] =
		(struct span){ from_ns, to_ns, state };
	watch->since_ns = to_ns;
}

/* The coordinator's next span begins. */
static __always_inline void coordinator_enter(struct watch *watch, __u32 state, __u64 now_ns)
{
	watch->state = state;
	watch->has_waited |= IS_IDLE(state);
	wait_clock_set(watch, state == STATE_FUTEX_WAIT, now_ns);
}

/* Credits the workers with time during which the coordinator waited. */
static __always_inline void workers_spent(struct watch *watch, __u64 state, __u64 awaited_ns)
{
	if (awaited_ns)
		atomic_add(&watch->work.ns[state], awaited_ns);
}

/* How long the coordinator has waited since the thread's span began. Starts the count anew. */
static __always_inline __u64 awaited_take(struct thread *thread, const struct watch *watch,
					  __u64 now_ns)
{
	__u64 mark_ns = thread->waited_mark_ns;

	thread->waited_mark_ns = waited_ns(watch, now_ns);
	return excess(thread->waited_mark_ns, mark_ns);
}

/* `awaited_ns` is how much of it the coordinator spent waiting. */
static __always_inline void part_credit(struct thread *thread, struct watch *watch, __u64 state,
					__u64 length_ns, __u64 awaited_ns)
{
	barrier_var(state);
	if (state >= STATE_COUNT || !length_ns)
		return;
	thread->since_ns += length_ns;
	thread->spent.ns[state] += length_ns;
	if (thread->role == ROLE_COORDINATOR)
		coordinator_spent(watch, state, thread->since_ns);
	else if (thread->role == ROLE_WORKER)
		workers_spent(watch, state, awaited_ns);
}

/*
 * Closes the thread's span. Its first `first_ns` were spent in the state `first`. Returns true if
 * the caller should describe it in `thread->wait`, whose times and cause are then set.
 */
static __always_inline bool span_close(struct thread *thread, struct watch *watch, __u32 first,
				       __u64 first_ns, __u64 now_ns)
{
	__u64 from_ns, length_ns, awaited_ns;
	__u32 state = thread->state;

	if (thread->pause_ns != watch->begin_ns) {
		thread->pause_ns = watch->begin_ns;
		thread->spent = (struct spent){ 0 };
		thread->wait.duration_ns = 0;
	}
	from_ns = greatest(thread->since_ns,
			   thread->role == ROLE_COORDINATOR ? watch->since_ns : watch->begin_ns);
	length_ns = excess(now_ns, from_ns);
	first_ns = least(first_ns, length_ns);
	awaited_ns = awaited_take(thread, watch, now_ns);
	thread->since_ns = from_ns;

	if (length_ns > POLL_NS && thread->role == ROLE_COORDINATOR && state == STATE_SLEEPING)
		state = GCTRACE_DELAY_BLOCKED;
	part_credit(thread, watch, first, first_ns, least(awaited_ns, first_ns));
	part_credit(thread, watch, state, length_ns - first_ns, excess(awaited_ns, first_ns));

	if (length_ns < LONG_WAIT_NS)
		return false;
	if (thread->role == ROLE_WORKER && watch->polls)
		worker_judge(thread, watch);
	else if (thread->role == ROLE_WORKER && !awaited_ns)
		return false;
	if (first_ns > length_ns / 2)
		return wait_start(thread, first, from_ns, first_ns);
	return wait_start(thread, state, from_ns + first_ns, length_ns - first_ns);
}

/* The current thread has stopped, or said that it has. It had been running since `ran_ns`. */
static __always_inline void thread_arrived(struct thread *thread, struct watch *watch, __u64 ran_ns,
					   __u64 now_ns)
{
	if (thread->role != ROLE_COORDINATOR && (!watch->reached_ns || ran_ns <= watch->reached_ns))
		arrival_judge(thread, watch, ran_ns, now_ns);
}

#endif
