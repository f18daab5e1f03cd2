/* Opens a pause's watch, and at its end turns what was credited into the split of its length. */
#include "sched/explain.h"

#include "core/why.h"
#include "sched/spent.h"
#include "sched/task.h"
#include "sched/wait.h"

/* Of threads that arrive closer together than this, the scheduler may not see the last one last. */
#define SURELY_LAST_NS 100000ULL
/* A wait this long after the end is worth a mention. */
#define AFTER_END_NS 5000000ULL

static __always_inline struct watch *watch_numbered(struct target_slot *target, __u64 number)
{
	return target ? watch_at(target->why_owner, number - 1) : NULL;
}

/* One that an earlier target in this slot left open is free too. */
static __always_inline __u32 claim(struct target_slot *owner, __u64 now_ns)
{
	for (__u32 index = 0; index < WATCHES_FOR_ONE_TARGET; index++) {
		struct watch *watch = watch_at(owner->id, index);
		__u64 begin_ns = watch ? watch->begin_ns : 0;

		if (watch && begin_ns < owner->live_since_ns &&
		    swap_if_equal(owner, &watch->begin_ns, begin_ns, now_ns))
			return index + 1;
	}
	return 0;
}

GLOBAL(watch_start, struct target_slot *owner, struct thread *thread, __u64 number, __u64 now_ns)
{
	struct watch *watch;

	if (!owner || !thread || (!number && !(number = claim(owner, now_ns))))
		return 0;
	watch = watch_at(owner->id, number - 1);
	if (!watch)
		return 0;
	if (watch->has_waits) {
		watch->event.why.holder_count = 0;
		for (__u32 i = 0; i < WAIT_COUNT; i++)
			watch->event.why.waits[i].duration_ns = 0;
	}
	CLEAR_BETWEEN(watch, reached_ns, sum);
	watch->arrived_ns = 0;
	watch->newest.duration_ns = 0;
	CLEAR_BETWEEN(watch, event.why.spent, event.why.waits);
	watch->index = number - 1;
	watch->has_only_run = true;
	watch->begin_ns = watch->work_ns = watch->since_ns = now_ns;

	thread->watch = owner->newest_watch = watch->index;
	thread->role_ns = now_ns;
	thread->role = ROLE_COORDINATOR;
	return (int)number;
}

GLOBAL(why_begin, struct target_slot *target, __u64 number, __u64 now_ns)
{
	struct target_slot *owner = target ? target_by_id(target->why_owner) : NULL;
	struct task_struct *task = current_task();
	struct thread *thread = owner ? thread_of(task) : NULL;
	struct watch *watch;

	if (!thread)
		return 0;
	/* The pause that it was adopted for had ended by then. */
	watch = thread->role == ROLE_COORDINATOR ? watch_at(owner->id, thread->watch) : NULL;
	if (!number && watch && watch->is_adopted && watch->begin_ns == thread->role_ns)
		number = thread->watch + 1;
	number = watch_start(owner, thread, number, now_ns);
	watch = number ? watch_numbered(target, number) : NULL;
	if (!watch)
		return 0;
	/* The begin may be past, so marks that were set just before it are better than new ones. */
	if (now_ns - thread->since_ns > LONG_WAIT_NS)
		span_open(task, thread, watch, GCTRACE_DELAY_RUNNING, now_ns);
	thread->since_ns = now_ns;
	return (int)number;
}

DECLARE_GLOBAL(watch_catch_up, struct watch *watch, __u64 now_ns);

/* Credits the calling thread and the coordinator, who may be another, with their time so far. */
__noinline GLOBAL(watch_catch_up, struct watch *watch, __u64 now_ns)
{
	struct task_struct *task = current_task();
	struct thread *thread = thread_of(task);

	if (!watch)
		return 0;
	if (thread && thread->role && watch_of(thread) && thread->watch == watch->index)
		running_checkpoint(task, thread, watch, greatest(now_ns, thread->since_ns));
	coordinator_spent(watch, watch->state, now_ns);
	return 0;
}

__noinline GLOBAL(watch_reached, struct watch *watch, __u64 now_ns)
{
	if (!watch || watch->reached_ns)
		return 0;
	now_ns = greatest(now_ns, watch->begin_ns);
	coordinator_spent(watch, watch->state, now_ns);
	watch->reached_ns = watch->work_ns = now_ns;
	watch->has_waited = true;
	watch->stopping = watch->own;
	watch->own = watch->work = (struct spent){ 0 };
	history_sum(watch, watch->arrived_ns ? watch->arrived_ns : now_ns, now_ns);
	watch->gap = watch->sum;
	return 0;
}

GLOBAL(why_reached, struct target_slot *target, __u64 number, __u64 now_ns)
{
	return watch_reached(watch_numbered(target, number), now_ns);
}

GLOBAL(why_polls, struct target_slot *target, __u64 number)
{
	struct watch *watch = watch_numbered(target, number);

	if (!watch)
		return 0;
	bpf_get_current_comm(watch->worker_name, sizeof(watch->worker_name));
	watch->polls = true;
	return 0;
}

GLOBAL(why_has_rest, struct target_slot *target, __u64 number, __u64 rest_ns)
{
	struct watch *watch = watch_numbered(target, number);

	if (watch)
		watch->rest_ns = rest_ns;
	return 0;
}

static __always_inline void name_last_thread(struct watch *watch, __u64 late_ns)
{
	struct explanation *why = &watch->event.why;
	struct wait *wait = &why->waits[WAIT_OF(GCTRACE_DELAY_LATE_THREAD)];

	__builtin_memcpy(why->last_thread, watch->late_name, THREAD_NAME_SIZE);
	why->spent.minor_faults += watch->late.minor_faults;
	why->spent.major_faults += watch->late.major_faults;
	if (late_ns < LONG_WAIT_NS)
		return;
	*wait = (struct wait){ .cause = GCTRACE_DELAY_LATE_THREAD, .syscall = NO_SYSCALL };
	wait->start_ns = watch->begin_ns;
	wait->duration_ns = late_ns;
	__builtin_memcpy(wait->thread, watch->late_name, THREAD_NAME_SIZE);
	watch->has_waits = true;
}

DECLARE_GLOBAL(explain_stopping, struct watch *watch);

/* From the begin until the pause was reached. It comes first, into an empty explanation. */
__noinline GLOBAL(explain_stopping, struct watch *watch)
{
	__u64 late_ns, idle_ns;
	struct spent *why;

	if (!watch || !watch->reached_ns)
		return 0;
	why = &watch->event.why.spent;
	if (watch->arrived_ns >= watch->reached_ns)
		watch->gap = (struct spent){ 0 };
	idle_ns = watch->gap.ns[STATE_FUTEX_WAIT] + watch->gap.ns[STATE_SLEEPING];
	/* If the coordinator went on waiting, it was for a thread that was not seen to arrive. */
	if (!watch->arrived_ns || idle_ns > POLL_NS)
		return spent_blend(why, &watch->stopping, UNKNOWN_NS);

	late_ns = excess(least(watch->arrived_ns, watch->reached_ns), watch->begin_ns);
	/*
	 * A disk that holds up the coordinator holds up other threads too, and lets them go at the
	 * same moment. One of those then seems to arrive last, though nobody waited for it.
	 */
	if (watch->stopping.ns[GCTRACE_DELAY_FAULT] + watch->stopping.ns[GCTRACE_DELAY_IO] >
	    late_ns / 2 + watch->gap.ns[GCTRACE_DELAY_FAULT] + watch->gap.ns[GCTRACE_DELAY_IO])
		return spent_blend(why, &watch->stopping, UNKNOWN_NS);
	spent_blend(why, &watch->late, excess(late_ns, spent_busy_ns(&watch->head)));
	why->ns[GCTRACE_DELAY_LATE_THREAD] = why->ns[GCTRACE_DELAY_RUNNING] + idle_ns;
	why->ns[GCTRACE_DELAY_RUNNING] = 0;
	spent_blend(why, &watch->head, late_ns);
	spent_blend(why, &watch->gap, UNKNOWN_NS);
	if (watch->late_wait.duration_ns)
		wait_keep(watch, &watch->late_wait);
	if (late_ns >= SURELY_LAST_NS &&
	    idle_ns + watch->gap.ns[GCTRACE_DELAY_RUNNING] <= least(late_ns, POLL_NS))
		name_last_thread(watch, late_ns);
	return 0;
}

int clip_wait(struct watch *watch, struct wait *wait, __u64 end_ns);

__noinline int clip_wait(struct watch *watch, struct wait *wait, __u64 end_ns)
{
	struct wait *after;

	if (!watch || !wait || !wait->duration_ns || wait->start_ns < end_ns)
		return 0;
	after = &watch->event.why.waits[WAIT_AFTER_END];
	/* The program runs again by then, so only a wait of the coordinator's own making counts. */
	if (wait->duration_ns >= greatest(after->duration_ns, AFTER_END_NS) &&
	    wait->cause >= GCTRACE_DELAY_FAULT && wait->cause <= GCTRACE_DELAY_BLOCKED)
		wait_copy(after, wait);
	wait->duration_ns = 0;
	return 0;
}

DECLARE_GLOBAL(note_earlier_delay, struct watch *watch);

/* Inlined, the sum would take more stack than its callers have left. */
__noinline GLOBAL(note_earlier_delay, struct watch *watch)
{
	if (watch)
		watch->earlier_delay_ns = spent_delay_ns(&watch->event.why.spent);
	return 0;
}

DECLARE_GLOBAL(explain_polling, struct watch *watch);

/*
 * Threads that share their work out evenly, and meet after each step, finish as late as the one
 * that was delayed the most. For so much of its delay as is not in the explanation yet, the
 * coordinator only seemed to run.
 */
__noinline GLOBAL(explain_polling, struct watch *watch)
{
	__u64 polled_ns, explained_ns, hidden_ns;
	struct spent *why;

	if (!watch)
		return 0;
	why = &watch->event.why.spent;
	polled_ns = watch->own.ns[GCTRACE_DELAY_RUNNING] + watch->own.ns[STATE_SLEEPING];
	explained_ns = excess(spent_delay_ns(why), watch->earlier_delay_ns);
	hidden_ns = least(polled_ns, excess(spent_delay_ns(&watch->slowest), explained_ns));
	why->ns[GCTRACE_DELAY_RUNNING] += watch->own.ns[STATE_SLEEPING] - hidden_ns;
	return spent_blend(why, &watch->slowest, hidden_ns);
}

DECLARE_GLOBAL(explain_work, struct watch *watch, __u64 end_ns, __u64 now_ns);

/* From then, or from the begin if it is not known when, until the runtime's own end. */
__noinline GLOBAL(explain_work, struct watch *watch, __u64 end_ns, __u64 now_ns)
{
	if (!watch)
		return 0;
	if (watch->polls)
		note_earlier_delay(watch);
	history_sum(watch, end_ns, now_ns);
	for (__u32 state = 0; state < STATE_COUNT; state++)
		watch->own.ns[state] -= watch->sum.ns[state];
	spent_blend(&watch->event.why.spent, &watch->own, UNKNOWN_NS);
	spent_blend(&watch->event.why.spent, &watch->work, watch->own.ns[STATE_FUTEX_WAIT]);
	if (watch->polls)
		explain_polling(watch);

	if (!watch->has_waits && !watch->newest.duration_ns)
		return 0;
	watch->has_waits = true;
	for (__u32 i = 0; i < WAIT_AFTER_END; i++)
		clip_wait(watch, &watch->event.why.waits[i], end_ns);
	clip_wait(watch, &watch->newest, end_ns);
	return wait_keep(watch, &watch->newest);
}

/*
 * Nothing was seen of the time before the attach. But a thread that has run on since then has not
 * stopped since the pause was asked for, so that time was spent waiting for it.
 */
static __always_inline void explain_earlier(struct watch *watch, __u64 start_ns)
{
	struct explanation *why = &watch->event.why;
	struct wait *wait = &why->waits[WAIT_OF(GCTRACE_DELAY_LATE_THREAD)];
	__u64 earlier_ns = excess(watch->begin_ns, start_ns);

	if (!earlier_ns || !wait->duration_ns ||
	    why->spent.ns[GCTRACE_DELAY_LATE_THREAD] < wait->duration_ns / 10)
		return;
	why->spent.ns[GCTRACE_DELAY_LATE_THREAD] += earlier_ns;
	wait->duration_ns += earlier_ns;
}

int settle_causes(struct spent *why, __u64 duration_ns);

/* Holds each cause to what is left of the pause. The rest is unexplained. */
__noinline int settle_causes(struct spent *why, __u64 duration_ns)
{
	__u64 left_ns = duration_ns;

	if (!why)
		return 0;
	FOR_EACH_CAUSE (cause) {
		why->ns[cause] = cause == GCTRACE_DELAY_UNEXPLAINED
					 ? left_ns
					 : least(why->ns[cause], left_ns);
		left_ns -= why->ns[cause];
	}
	return 0;
}

__noinline int settle_waits(struct explanation *why)
{
	__u64 shown_ns = 0;

	if (!why)
		return false;
	FOR_EACH_CAUSE (cause) {
		if (!IS_WAIT(cause))
			continue;
		if (why->spent.ns[cause] < LONG_WAIT_NS / 2)
			why->waits[WAIT_OF(cause)].duration_ns = 0;
		shown_ns |= why->waits[WAIT_OF(cause)].duration_ns;
	}
	if (!why->waits[WAIT_OF(GCTRACE_DELAY_RUNQUEUE)].duration_ns)
		why->holder_count = 0;
	return shown_ns || why->waits[WAIT_AFTER_END].duration_ns;
}

__noinline GLOBAL(watch_explain, struct watch *watch, __u64 start_ns, __u64 duration_ns,
		  __u64 now_ns)
{
	struct explanation *why;
	bool is_simple;

	if (!watch)
		return false;
	why = &watch->event.why;
	/* Copied once, since the hooks may go on counting. */
	why->spent.minor_faults = watch->minor_faults;
	why->spent.major_faults = watch->major_faults;
	/* The usual case for the short pauses that come by the thousand. */
	is_simple = watch->has_only_run && !watch->arrived_ns && start_ns >= watch->begin_ns;
	duration_ns += watch->rest_ns;
	if (is_simple) {
		why->spent.ns[GCTRACE_DELAY_RUNNING] = duration_ns;
	} else {
		explain_stopping(watch);
		explain_earlier(watch, start_ns);
		explain_work(watch, greatest(start_ns + duration_ns, watch->work_ns), now_ns);
		settle_causes(&why->spent, duration_ns);
	}
	duration_ns -= watch->rest_ns;
	if (watch->rest_ns)
		watch_divide(watch, start_ns + duration_ns, duration_ns);
	if (why->spent.ns[GCTRACE_DELAY_RUNNING] >= SAMPLED_NS)
		explain_kernel(watch);
	return !is_simple && watch->has_waits && settle_waits(why);
}

int count_waits(struct explanation *all, const struct explanation *why);

/* Keeps the target's longest waits, and the totals of those who held its CPUs. */
__noinline int count_waits(struct explanation *all, const struct explanation *why)
{
	if (!all || !why)
		return 0;
	for (__u32 i = 0; i < WAIT_COUNT; i++)
		if (why->waits[i].duration_ns > all->waits[i].duration_ns)
			wait_copy(&all->waits[i], &why->waits[i]);
	for (__u32 i = 0; i < MAX_CPU_HOLDERS && i < why->holder_count; i++)
		holder_add(all, &why->holders[i]);
	return 0;
}

int count_spent(struct target_slot *target, const struct spent *spent);

__noinline int count_spent(struct target_slot *target, const struct spent *spent)
{
	struct spent *all;

	if (!target || !spent)
		return 0;
	all = &target->why.spent;
	FOR_EACH_CAUSE (cause) {
		if (!spent->ns[cause])
			continue;
		atomic_add(&all->ns[cause], spent->ns[cause]);
		target->longest.ns[cause] = greatest(target->longest.ns[cause], spent->ns[cause]);
	}
	if (spent->minor_faults | spent->major_faults) {
		atomic_add(&all->minor_faults, spent->minor_faults);
		atomic_add(&all->major_faults, spent->major_faults);
	}
	return 0;
}

int why_end(struct target_slot *target, __u64 number, struct pause_event *event, bool send)
{
	struct watch *watch = watch_numbered(target, number);

	if (!watch)
		return 0;
	if (event) {
		__u64 now_ns = bpf_ktime_get_ns();
		bool has_waits;

		watch_catch_up(watch, now_ns);
		has_waits = watch->is_in_rest ? watch_explain_rest(watch)
					      : watch_explain(watch, event->header.start_ns,
							      event->header.duration_ns, now_ns);
		count_spent(target, &watch->event.why.spent);
		if (watch->event.why.spent.ns[GCTRACE_DELAY_RUNNING] >= SAMPLED_NS)
			count_kernel(target, &watch->event.why);
		if (has_waits)
			count_waits(&target->why, &watch->event.why);
		watch->event.pause = *event;
		if (send && has_waits)
			event_send(target, EVENT_PAUSE, &watch->event, sizeof(watch->event));
		else if (send)
			event_send(target, EVENT_PAUSE, &watch->event,
				   offsetof(struct explained_pause_event, why.waits));
	}
	watch->is_in_rest = watch->rest_ns && !watch->is_in_rest;
	if (!watch->is_in_rest)
		watch->begin_ns = 0;
	return 0;
}
