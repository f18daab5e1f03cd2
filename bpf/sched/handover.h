/*
 * A shortcut for the spans that come by the dozen in a pause: the coordinator and its workers hand
 * work to each other, so each runs, waits on a futex, and briefly waits for a CPU.
 *
 * Once the pause has been reached, such a span only adds to one sum. Nobody can arrive any more, so
 * the thread's own sums are not needed, and there is nothing to describe. Each step here either
 * gives the sums that span_close() and span_open() would, or changes nothing and returns false.
 */
#ifndef GCTRACE_BPF_SCHED_HANDOVER_H
#define GCTRACE_BPF_SCHED_HANDOVER_H

#include "sched/clocks.h"
#include "sched/task.h"

/* The pause that the thread has a role in, if that was reached before its span began; or NULL. */
static __always_inline struct watch *handover_watch(const struct thread *thread)
{
	struct watch *watch = thread->role ? watch_at(thread->owner, thread->watch) : NULL;

	if (!clocks_are_known(watch) || thread->since_ns <= watch->reached_ns ||
	    !has_role_in(thread, watch))
		return NULL;
	/* It may be a worker for one runtime, and about to begin a pause of another. */
	return thread->role == ROLE_WORKER && thread->reads_clocks ? NULL : watch;
}

/* Credits a running thread with its time so far, unless any of its counters has moved. */
static __always_inline bool handover_ran(struct task_struct *task, struct thread *thread,
					 struct watch *watch, __u64 now_ns)
{
	if (READ_KERNEL(task, min_flt) != thread->minor_faults_mark ||
	    READ_KERNEL(task, maj_flt) != thread->major_faults_mark ||
	    stolen_ns(task) != thread->stolen_mark_ns ||
	    READ_KERNEL(task, utime) != thread->user_mark_ns ||
	    READ_KERNEL(task, stime) != thread->system_mark_ns || thread->memory_work_since_ns)
		return false;
	if (thread->role == ROLE_COORDINATOR)
		coordinator_spent(watch, GCTRACE_DELAY_RUNNING, now_ns);
	else
		workers_spent(watch, GCTRACE_DELAY_RUNNING, awaited_take(thread, watch, now_ns));
	thread->since_ns = now_ns;
	return true;
}

/* The thread leaves its CPU, to be in `state`. */
static __always_inline bool handover_leave(struct task_struct *task, struct thread *thread,
					   __u32 state, __u64 now_ns)
{
	struct watch *watch = handover_watch(thread);

	if (!watch || !handover_ran(task, thread, watch, now_ns))
		return false;
	thread->state = state;
	if (thread->role == ROLE_COORDINATOR)
		coordinator_enter(watch, state, now_ns);
	return true;
}

/* The thread is woken. */
static __always_inline bool handover_wake(struct thread *thread, struct watch *watch, __u64 now_ns)
{
	if (thread->state != STATE_FUTEX_WAIT)
		return false;
	thread->state = GCTRACE_DELAY_RUNQUEUE;
	thread->since_ns = now_ns;
	if (thread->role == ROLE_COORDINATOR) {
		coordinator_spent(watch, STATE_FUTEX_WAIT, now_ns);
		coordinator_enter(watch, GCTRACE_DELAY_RUNQUEUE, now_ns);
	} else {
		/* A worker's idle time explains nothing. */
		thread->waited_mark_ns = waited_ns(watch, now_ns);
	}
	return true;
}

/*
 * The thread gets a CPU, and was not throttled. Another had just worked there for the same pause,
 * for `colleague_ns`.
 */
static __always_inline bool handover_enter(struct task_struct *task, struct thread *thread,
					   __u64 colleague_ns, __u64 now_ns)
{
	struct watch *watch = handover_watch(thread);
	__u64 length_ns = now_ns - thread->since_ns;

	if (!watch || thread->state != GCTRACE_DELAY_RUNQUEUE || length_ns >= LONG_WAIT_NS)
		return false;
	colleague_ns = least(colleague_ns, length_ns);
	if (thread->role == ROLE_COORDINATOR) {
		coordinator_spent(watch, GCTRACE_DELAY_RUNNING, thread->since_ns + colleague_ns);
		coordinator_spent(watch, GCTRACE_DELAY_RUNQUEUE, now_ns);
		watch->state = GCTRACE_DELAY_RUNNING;
	} else {
		__u64 awaited_ns = awaited_take(thread, watch, now_ns);

		workers_spent(watch, GCTRACE_DELAY_RUNNING, least(awaited_ns, colleague_ns));
		workers_spent(watch, GCTRACE_DELAY_RUNQUEUE, excess(awaited_ns, colleague_ns));
	}
	span_open(task, thread, NULL, GCTRACE_DELAY_RUNNING, now_ns);
	return true;
}

#endif
