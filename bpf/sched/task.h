/* Reads a thread's state and counters from the kernel's task. */
#ifndef GCTRACE_BPF_SCHED_TASK_H
#define GCTRACE_BPF_SCHED_TASK_H

#include "sched/cpu_time.h"
#include "sched/span.h"

#include <asm/unistd.h>

/* NULL for a task that is not a target's. */
static __always_inline struct thread *thread_of(struct task_struct *task)
{
	return task_value(&threads, task);
}

static __always_inline __s32 syscall_of(struct task_struct *task)
{
	struct pt_regs___kernel *saved = registers_of(task);

	return SYSCALL_NUMBER(saved);
}

static __always_inline __u64 first_argument_of(struct task_struct *task)
{
	struct pt_regs___kernel *saved = registers_of(task);

	return SYSCALL_FIRST_ARGUMENT(saved);
}

/* A futex wait with a timeout goes on as restart_syscall after a signal. */
static __always_inline bool is_futex(__s32 syscall)
{
	return syscall == __NR_futex || syscall == __NR_futex_waitv ||
	       syscall == __NR_restart_syscall;
}

static __always_inline bool is_output(__s32 syscall)
{
	return syscall == __NR_write || syscall == __NR_writev || syscall == __NR_pwrite64 ||
	       syscall == __NR_fsync || syscall == __NR_fdatasync;
}

/*
 * A bitfield, read without a helper's call. The analyzer does not know that its size is always one
 * of those that libbpf's macro has a case for.
 * NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign)
 */
static __always_inline bool is_frozen(struct task_struct *task)
{
	return bpf_core_field_exists(task->frozen) && READ_KERNEL_BITS(task, frozen);
}

static __always_inline bool waits_for_io(struct task_struct *task)
{
	return READ_KERNEL_BITS(task, in_iowait);
}
/* NOLINTEND(clang-analyzer-core.uninitialized.Assign) */

/* The order matters: a stopped task is frozen too, and a fault may wait for I/O. */
static __always_inline __u32 sleep_state(struct task_struct *task, __u32 kernel_state)
{
	__s32 syscall = syscall_of(task);

	if (kernel_state & TASK_STOPPED_OR_TRACED || is_in_freezer(task, kernel_state) ||
	    is_frozen(task))
		return GCTRACE_DELAY_STOPPED;
	if (syscall == NO_SYSCALL)
		return GCTRACE_DELAY_FAULT;
	if (waits_for_io(task))
		return GCTRACE_DELAY_IO;
	/* The kernel does not mark a wait for a filesystem's journal as I/O. */
	if (!(kernel_state & TASK_INTERRUPTIBLE))
		return is_output(syscall) ? GCTRACE_DELAY_IO : GCTRACE_DELAY_BLOCKED;
	if (is_futex(syscall))
		return STATE_FUTEX_WAIT;
	return is_output(syscall) ? GCTRACE_DELAY_BLOCKED : STATE_SLEEPING;
}

/* What the hypervisor has taken from the task's CPU. It advances with the scheduler's clock. */
static __always_inline __u64 stolen_ns(struct task_struct *task)
{
	if (!bpf_core_field_exists(task->se.cfs_rq) ||
	    !bpf_core_field_exists(struct rq, prev_steal_time_rq))
		return 0;
	return READ_KERNEL(task, se.cfs_rq, rq, prev_steal_time_rq);
}

struct throttling {
	__u64 ns;
	struct task_group *group;
};

/* Moves the marks on, and returns which of the task's cgroups was throttled most since then. */
static __always_inline struct throttling throttling_take(struct task_struct *task,
							 struct thread *thread)
{
	struct throttling most = { 0 };
	struct task_group *group;

	if (!bpf_core_field_exists(struct task_group, cfs_bandwidth))
		return most;
	group = READ_KERNEL(task, sched_task_group);
	for (__u32 depth = 0, level = 0; group && depth < MAX_CGROUP_DEPTH && level < QUOTA_LEVELS;
	     depth++, group = READ_KERNEL(group, parent)) {
		__u64 total_ns = READ_KERNEL(group, cfs_bandwidth.throttled_time);

		if (!total_ns)
			continue;
		if (excess(total_ns, thread->throttled_marks_ns[level]) > most.ns) {
			most.ns = total_ns - thread->throttled_marks_ns[level];
			most.group = group;
		}
		thread->throttled_marks_ns[level++] = total_ns;
	}
	return most;
}

/* Starts a span. `watch` may be NULL. */
static __always_inline void span_open(struct task_struct *task, struct thread *thread,
				      struct watch *watch, __u32 state, __u64 now_ns)
{
	thread->state = state;
	thread->since_ns = now_ns;
	if (state == GCTRACE_DELAY_RUNNING) {
		thread->stolen_mark_ns = stolen_ns(task);
		thread->minor_faults_mark = READ_KERNEL(task, min_flt);
		thread->major_faults_mark = READ_KERNEL(task, maj_flt);
		thread->user_mark_ns = READ_KERNEL(task, utime);
		thread->system_mark_ns = READ_KERNEL(task, stime);
	}
	if (watch && thread->role == ROLE_COORDINATOR)
		coordinator_enter(watch, state, now_ns);
}

static __always_inline void running_close(struct task_struct *task, struct thread *thread,
					  struct watch *watch, __u64 now_ns)
{
	__u64 minor = READ_KERNEL(task, min_flt) - thread->minor_faults_mark;
	__u64 major = READ_KERNEL(task, maj_flt) - thread->major_faults_mark;
	bool within = thread->since_ns >= watch->begin_ns;

	thread->state = GCTRACE_DELAY_RUNNING;
	memory_work_add(thread, watch, now_ns);
	/* The counters cannot say how much of a longer span lay within the pause. */
	if (within && thread->role)
		cpu_time_add(task, thread, &watch->cpu, minor, major);
	span_close(thread, watch, GCTRACE_DELAY_STOLEN,
		   within ? excess(stolen_ns(task), thread->stolen_mark_ns) : 0, now_ns);
	if (!within || !(minor | major))
		return;
	atomic_add(thread->role ? &watch->minor_faults : &thread->spent.minor_faults, minor);
	atomic_add(thread->role ? &watch->major_faults : &thread->spent.major_faults, major);
}

/* Credits a running thread with its time so far. */
static __always_inline void running_checkpoint(struct task_struct *task, struct thread *thread,
					       struct watch *watch, __u64 now_ns)
{
	running_close(task, thread, watch, now_ns);
	span_open(task, thread, watch, GCTRACE_DELAY_RUNNING, now_ns);
}

#endif
