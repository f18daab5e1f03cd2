/* The hooks that follow a target's threads. They fire for the whole host, so they leave early. */
#include "sched/clocks.h"
#include "sched/delays.h"
#include "sched/handover.h"
#include "sched/spent.h"
#include "sched/waiting.h"

/* BPF_PROG() declares a context that these do not need. */
#pragma clang diagnostic ignored "-Wunused-parameter"

/* The owner of the process whose threads why_seed is about to be shown. */
ONE_VALUE(seeding, __u32);
FREE_WITH_TASK(why_forget, threads)

static __always_inline void make_worker(struct thread *thread, struct watch *watch, __u64 now_ns)
{
	if (thread->role)
		return;
	thread->watch = watch->index;
	thread->role_ns = watch->work_ns;
	thread->waited_mark_ns = waited_ns(watch, now_ns);
	thread->role = ROLE_WORKER;
}

/*
 * Where threads poll, the slowest may never sleep, and so is not known by being woken. It gets a
 * CPU now, and has been a worker while it waited for that.
 */
static __always_inline void make_worker_by_name(struct task_struct *task, struct thread *thread,
						struct watch *watch, __u64 now_ns)
{
	__u64 name[THREAD_NAME_SIZE / 8] = {};

	name_thread((char *)name, task);
	if (name[0] != watch->worker_name[0] || name[1] != watch->worker_name[1])
		return;
	make_worker(thread, watch, now_ns);
	thread->waited_mark_ns = excess(thread->waited_mark_ns, now_ns - thread->since_ns);
}

static __always_inline void switch_out(struct task_struct *task, struct thread *thread,
				       __u32 kernel_state, __u64 now_ns)
{
	__u32 state = kernel_state ? sleep_state(task, kernel_state) : GCTRACE_DELAY_RUNQUEUE;
	__u64 ran_ns = thread->since_ns;
	struct watch *watch;

	throttling_take(task, thread);
	if (handover_leave(task, thread, state, now_ns))
		return;
	watch = watch_of_current(thread);
	if (watch) {
		running_close(task, thread, watch, now_ns);
		if (state == STATE_FUTEX_WAIT)
			thread_arrived(thread, watch, ran_ns, now_ns);
		else if (thread->role == ROLE_COORDINATOR && syscall_of(task) == __NR_sched_yield)
			watch->has_waited = true;
	}
	span_open(task, thread, watch, state, now_ns);
}

/* `colleague_ns` is how long `before` had just worked for the same pause. */
static __always_inline void switch_in(struct task_struct *task, struct thread *thread,
				      struct task_struct *before, __u64 colleague_ns, __u64 now_ns)
{
	struct throttling throttling = throttling_take(task, thread);
	struct watch *watch;

	if (throttling.ns)
		throttling_count(task, thread, throttling, now_ns);
	else if (handover_enter(task, thread, colleague_ns, now_ns))
		return;
	watch = watch_of(thread);
	if (watch && watch->polls && !thread->role)
		make_worker_by_name(task, thread, watch, now_ns);
	if (watch)
		runqueue_close(task, thread, watch, throttling, before, colleague_ns, now_ns);
	span_open(task, thread, watch, GCTRACE_DELAY_RUNNING, now_ns);
}

HOOK("sched_switch")
int BPF_PROG(why_switch, bool preempted, struct task_struct *from, struct task_struct *to,
	     unsigned int kernel_state)
{
	struct thread *leaving = thread_of(from), *coming = thread_of(to);
	__u64 now_ns = 0, colleague_ns = 0;

	if (leaving) {
		now_ns = bpf_ktime_get_ns();
		colleague_ns = now_ns - leaving->since_ns;
		switch_out(from, leaving, preempted ? 0 : leaving_state(from, kernel_state),
			   now_ns);
		if (!coming || !leaving->role || leaving->owner != coming->owner)
			colleague_ns = 0;
	}
	if (coming)
		switch_in(to, coming, from, colleague_ns, now_ns ? now_ns : bpf_ktime_get_ns());
	return 0;
}

/* The current thread wakes `thread` through a futex, on which that had waited for `slept_ns`. */
static __always_inline void handed_over(struct thread *thread, __u64 slept_ns, __u64 now_ns)
{
	struct task_struct *task = current_task();
	struct thread *waker = thread_of(task);
	struct watch *watch;
	__u64 ran_ns;

	if (!waker || waker->owner != thread->owner)
		return;
	/* A worker that has finished is credited now, as the pause may end before it sleeps. */
	watch = thread->role == ROLE_COORDINATOR ? handover_watch(waker) : NULL;
	if ((watch && handover_ran(task, waker, watch, now_ns)) || syscall_of(task) != __NR_futex)
		return;
	watch = watch_of_current(waker);
	if (!watch)
		return;
	if (thread->role != ROLE_COORDINATOR) {
		if (waker->role)
			make_worker(thread, watch, now_ns);
		return;
	}
	if (thread->role_ns != watch->begin_ns)
		return;
	ran_ns = waker->since_ns;
	running_checkpoint(task, waker, watch, now_ns);
	thread_arrived(waker, watch, ran_ns, now_ns);
	/* Not a worker, so it held a lock: the coordinator waited for whatever it was doing. */
	if (!waker->role) {
		spent_blend(&watch->work, &waker->spent, slept_ns);
		wait_keep(watch, &waker->wait);
	}
}

/* `watch` is the result of handover_watch(). */
static __always_inline void wake(struct task_struct *task, struct thread *thread,
				 struct watch *watch, __u64 now_ns)
{
	throttling_take(task, thread);
	if (watch && handover_wake(thread, watch, now_ns))
		return;
	sleep_count(task, thread, thread->state, now_ns - thread->since_ns, now_ns);
	watch = watch_of(thread);
	if (watch)
		sleep_close(task, thread, watch, now_ns);
	span_open(task, thread, watch, GCTRACE_DELAY_RUNQUEUE, now_ns);
}

HOOK("sched_waking")
int BPF_PROG(why_waking, struct task_struct *task)
{
	struct thread *thread = thread_of(task);
	struct watch *watch;
	__u64 now_ns, slept_ns = 0;
	__u32 state;

	if (!thread)
		return 0;
	now_ns = bpf_ktime_get_ns();
	state = thread->state;
	watch = handover_watch(thread);
	if (state != GCTRACE_DELAY_RUNNING && state != GCTRACE_DELAY_RUNQUEUE) {
		slept_ns = now_ns - thread->since_ns;
		wake(task, thread, watch, now_ns);
	} else {
		/* For its effect: a role in an earlier pause ends. */
		watch_of(thread);
	}
	/* Whoever wakes it, a worker stays one. */
	if (watch && thread->role == ROLE_WORKER)
		return 0;
	if (state == STATE_FUTEX_WAIT || !slept_ns)
		handed_over(thread, slept_ns, now_ns);
	return 0;
}

#ifdef PAGE_FAULT_HOOK
/* Nothing else remembers the address while the fault is served. */
HOOK(PAGE_FAULT_HOOK)
int BPF_PROG(why_fault, unsigned long address)
{
	struct thread *thread = thread_of(current_task());

	if (thread)
		thread->fault_address = address;
	return 0;
}
#endif

static __always_inline struct thread *track(struct task_struct *task, __u32 owner, __u32 state)
{
	struct thread *thread = task_value_or_new(&threads, task);

	if (thread) {
		thread->role = ROLE_NONE;
		thread->reads_clocks = false;
		thread->memory_work_since_ns = 0;
		span_open(task, thread, NULL, state, bpf_ktime_get_ns());
		throttling_take(task, thread);
		thread->owner = owner;
	} else {
		/* While its threads are seeded, a target is not live yet. */
		struct target_slot *target =
			bpf_map_lookup_elem(&targets, &(__u32){ TARGET_SLOT(owner) });

		if (target && target->id == owner)
			lose(target, LOSS_MAP_FULL);
	}
	return thread;
}

/* It asks the first thread, which is seeded first, so that none slips through meanwhile. */
HOOK("sched_process_fork")
int BPF_PROG(why_fork, struct task_struct *parent, struct task_struct *child)
{
	struct thread *first, *thread, *maker;
	struct watch *watch;

	if (READ_KERNEL(child, tgid) != READ_KERNEL(parent, tgid))
		return 0;
	first = thread_of(READ_KERNEL(child, group_leader));
	thread = first ? track(child, first->owner, GCTRACE_DELAY_RUNQUEUE) : NULL;
	maker = thread ? thread_of(parent) : NULL;
	if (!maker)
		return 0;
	watch = watch_of_current(maker);
	if (watch && maker->role)
		make_worker(thread, watch, thread->since_ns);
	return 0;
}

TASK_PROGRAM(why_seed)
{
	struct task_struct *task = visited_task(ctx);
	__u32 *owner = value_of(&seeding), state;

	if (!task || !owner)
		return 0;
	state = task_state(task);
	track(task, *owner, state ? sleep_state(task, state) : GCTRACE_DELAY_RUNNING);
	return 0;
}
