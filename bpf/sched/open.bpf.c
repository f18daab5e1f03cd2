/*
 * Explains a pause that has not ended. The hooks credit a span when it closes, but the spans that
 * matter here are still open, so user space runs an iterator over the process's threads. It closes
 * them on copies of each thread and of the watch, and leaves the real ones to the hooks.
 */
#include "core/why.h"
#include "sched/clocks.h"
#include "sched/explain.h"
#include "sched/spent.h"
#include "sched/waiting.h"

/* Only the main thread of gctrace runs the iterators, so one is enough. */
ONE_VALUE(pause_query, struct open_pause_query);

static __always_inline bool has_name(struct task_struct *task, const __u64 *name)
{
	__u64 own[THREAD_NAME_SIZE / 8] = { 0 };

	name_thread((char *)own, task);
	return own[0] == name[0] && own[1] == name[1];
}

static __always_inline struct target_slot *owner_in(const struct open_pause_query *query)
{
	struct target_slot *target = query ? target_by_id(query->target) : NULL;

	return target ? target_by_id(target->why_owner) : NULL;
}

/* Opens the watch of a pause that no probe or hook saw begin, unless it has one. */
TASK_PROGRAM(why_adopt)
{
	struct open_pause_query *query = value_of(&pause_query);
	struct target_slot *owner = owner_in(query);
	struct task_struct *task = visited_task(ctx);
	struct thread *thread = task && owner ? thread_of(task) : NULL;
	struct watch *watch;
	__u64 begin_ns, number;

	if (!thread || !has_name(task, query->coordinator))
		return 0;
	number = watch_of(thread) && thread->role == ROLE_COORDINATOR ? thread->watch + 1 : 0;
	if (number && thread->role_ns >= query->begin_ns)
		return 0;
	begin_ns = greatest(query->begin_ns, greatest(owner->live_since_ns, thread->since_ns));
	number = watch_start(owner, thread, number, begin_ns);
	watch = number ? watch_at(owner->id, number - 1) : NULL;
	if (!watch)
		return 0;
	watch->is_adopted = true;
	span_open(task, thread, watch, thread->state, begin_ns);
	if (query->reached_ns)
		watch_reached(watch, query->reached_ns);
	return 0;
}

/* Takes a thread with no role for the last, if it has been busy since the pause was asked for. */
static __always_inline void suspect(struct target_slot *target __attribute__((unused)),
				    struct task_struct *task, struct thread *thread,
				    struct watch *watch, __u64 now_ns)
{
	if (watch->reached_ns || thread->role || IS_IDLE(thread->state) ||
	    !was_mostly_busy(thread, watch, now_ns) || fetch_and_add(target, &watch->suspects, 1))
		return;
	watch->late = thread->spent;
	name_thread(watch->late_name, task);
	wait_copy(&watch->late_wait, &thread->wait);
}

/* Its process will have no threads left to iterate over, so each closes its own span. */
GLOBAL(why_dying, struct target_slot *target)
{
	struct task_struct *task = current_task();
	struct thread *thread = thread_of(task);
	struct watch *watch;

	if (!target || !thread)
		return 0;
	watch = watch_of_current(thread);
	if (watch) {
		running_checkpoint(task, thread, watch, bpf_ktime_get_ns());
		suspect(target, task, thread, watch, target->died_ns);
	}
	/* What it takes to free the process's memory is no part of the pause. */
	thread->owner = 0;
	return 0;
}

/* The copy's `begin_ns` is 0 if the pause has no watch. */
static __always_inline void copy_watch(struct watch *copy, const struct target_slot *owner,
				       const struct open_pause_query *query)
{
	const struct watch *watch =
		watch_at(owner->id, query->watch ? query->watch - 1 : owner->newest_watch);

	if (!watch || bpf_probe_read_kernel(copy, sizeof(*copy), watch) != 0 ||
	    copy->begin_ns < greatest(query->begin_ns, owner->live_since_ns)) {
		copy->begin_ns = 0;
		return;
	}
	copy->keeping = 0;
	if (query->reached_ns)
		watch_reached(copy, query->reached_ns);
}

static __always_inline void close_span(struct target_slot *owner, struct task_struct *task,
				       struct watch *watch, const struct open_pause_query *query)
{
	struct thread *real = thread_of(task), *thread = value_of(&copied_thread);

	if (!real || !thread || bpf_probe_read_kernel(thread, sizeof(*thread), real) != 0 ||
	    !watch_of(thread) || (thread->role && thread->watch != watch->index))
		return;
	if (thread->state == GCTRACE_DELAY_RUNNING)
		running_close(task, thread, watch, query->end_ns);
	else if (thread->state == GCTRACE_DELAY_RUNQUEUE)
		runqueue_close(task, thread, watch, throttling_take(task, thread), NULL, 0,
			       query->end_ns);
	else
		sleep_close(task, thread, watch, query->end_ns);
	if (!query->last_thread[0] || has_name(task, query->last_thread))
		suspect(owner, task, thread, watch, query->end_ns);
}

static __always_inline void conclude(struct watch *watch, const struct open_pause_query *query)
{
	__u64 end_ns = query->end_ns, now_ns = greatest(end_ns, watch->since_ns);

	coordinator_spent(watch, watch->state, end_ns);
	if (!watch->reached_ns && query->is_stopping) {
		watch->arrived_ns = watch->suspects ? end_ns : 0;
		/* A thread in native code holds up no pause, but looks the same from here. */
		if (query->last_thread[0])
			__builtin_memcpy(watch->late_name, query->last_thread, THREAD_NAME_SIZE);
		else if (watch->suspects > 1)
			watch->late_name[0] = '\0';
		watch_reached(watch, end_ns);
		now_ns = end_ns;
	}
	watch_explain(watch, query->begin_ns, end_ns - query->begin_ns, now_ns);
}

/* Writes a struct explanation, if the pause has a watch. The last call has no task. */
TASK_PROGRAM(why_preview)
{
	struct open_pause_query *query = value_of(&pause_query);
	struct target_slot *owner = owner_in(query);
	struct watch *watch = value_of(&copied_watch);
	struct task_struct *task = visited_task(ctx);

	if (!owner || !watch)
		return 0;
	if (!query->begun)
		copy_watch(watch, owner, query);
	query->begun = true;
	if (!watch->begin_ns)
		return 0;
	if (task) {
		close_span(owner, task, watch, query);
		return 0;
	}
	conclude(watch, query);
	visit_write(ctx, &watch->event.why, sizeof(watch->event.why));
	return 0;
}
