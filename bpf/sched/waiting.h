/* Ends a span in which a thread waited, and if it was long, takes the details from its task. */
#ifndef GCTRACE_BPF_SCHED_WAITING_H
#define GCTRACE_BPF_SCHED_WAITING_H

#include "sched/mapping.h"
#include "sched/task.h"
#include "sched/wait.h"

/* Whoever ran for less than this just before a thread was not what kept it waiting. */
#define HOLDER_NS 200000ULL

static __always_inline void name_thread(char *into, struct task_struct *task)
{
	bpf_probe_read_kernel_str(into, THREAD_NAME_SIZE, task->comm);
}

static __always_inline void describe_quota(struct wait *wait, struct task_group *group)
{
	if (!group || !bpf_core_field_exists(struct task_group, cfs_bandwidth))
		return;
	wait->period_us = (__u64)READ_KERNEL(group, cfs_bandwidth.period) / 1000;
	if (READ_KERNEL(group, cfs_bandwidth.quota) != RUNTIME_INF)
		wait->quota_us = READ_KERNEL(group, cfs_bandwidth.quota) / 1000;
	wait_name_cgroup(wait, (__u64)BPF_CORE_READ(group, css.cgroup));
}

/* `holder` is leaving the CPU. Of a longer wait than it has run for, the rest was for others. */
static __always_inline bool describe_holder(struct wait *wait, struct task_struct *task,
					    struct task_struct *holder)
{
	__u64 ran_ns = READ_KERNEL(holder, se.sum_exec_runtime) -
		       READ_KERNEL(holder, se.prev_sum_exec_runtime);

	if (!READ_KERNEL(holder, pid) || ran_ns < HOLDER_NS)
		return false;
	wait->holder_is_own = READ_KERNEL(holder, tgid) == READ_KERNEL(task, tgid);
	wait->held_us = least(ran_ns, wait->duration_ns) / 1000;
	__builtin_memset(wait->names, 0, THREAD_NAME_SIZE);
	name_thread(wait->names, wait->holder_is_own ? holder : READ_KERNEL(holder, group_leader));
	wait->names_used = THREAD_NAME_SIZE;
	return true;
}

/*
 * `before` had the CPU last, or is NULL if the wait goes on. `colleague_ns` is how long it had just
 * worked for the same pause.
 */
static __always_inline void runqueue_close(struct task_struct *task, struct thread *thread,
					   struct watch *watch, struct throttling throttling,
					   struct task_struct *before, __u64 colleague_ns,
					   __u64 now_ns)
{
	__u64 first_ns = throttling.ns;
	__u32 first = first_ns ? GCTRACE_DELAY_THROTTLED : GCTRACE_DELAY_RUNNING;
	bool throttled;

	/* If it still seems asleep, it was woken on its way off the CPU. */
	thread->state = GCTRACE_DELAY_RUNQUEUE;
	if (!first_ns && thread->role)
		first_ns = colleague_ns;
	if (!span_close(thread, watch, first, first_ns, now_ns))
		return;
	throttled = thread->wait.cause == GCTRACE_DELAY_THROTTLED;
	name_thread(thread->wait.thread, task);
	if (throttled)
		describe_quota(&thread->wait, throttling.group);
	if (throttled || (before && describe_holder(&thread->wait, task, before)))
		wait_described(thread, watch);
}

static __always_inline __u64 file_of_descriptor(struct task_struct *task, __u64 descriptor)
{
	struct fdtable *table = READ_KERNEL(task, files, fdt);
	__u64 file = 0;

	if (descriptor < READ_KERNEL(table, max_fds))
		bpf_probe_read_kernel(&file, sizeof(file), BPF_CORE_READ(table, fd) + descriptor);
	return file;
}

/* The file that a sleeping task waits for, as the address of a struct file; or 0. */
static __always_inline __u64 awaited_file(struct task_struct *task, const struct thread *thread,
					  __u32 cause)
{
	__u64 file = 0;

	if (cause == GCTRACE_DELAY_FAULT)
		find_mapped_file((__u64)BPF_CORE_READ(task, mm), thread->fault_address, &file);
	else if (cause != GCTRACE_DELAY_STOPPED)
		file = file_of_descriptor(task, first_argument_of(task));
	return file;
}

/* The task has not run since it fell asleep, so its stack and registers still say where. */
static __always_inline void describe_sleep(struct task_struct *task, struct wait *wait, __u64 file)
{
	name_thread(wait->thread, task);
	name_kernel_stack(task, wait->stack, sizeof(wait->stack));
	if (wait->cause != GCTRACE_DELAY_FAULT && wait->cause != GCTRACE_DELAY_STOPPED)
		wait->syscall = syscall_of(task);
	wait_name_file(wait, file);
}

static __always_inline void sleep_close(struct task_struct *task, struct thread *thread,
					struct watch *watch, __u64 now_ns)
{
	if (!span_close(thread, watch, thread->state, 0, now_ns))
		return;
	describe_sleep(task, &thread->wait, awaited_file(task, thread, thread->wait.cause));
	wait_described(thread, watch);
}

#endif
