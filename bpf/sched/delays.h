/*
 * Counts what holds a process's threads up whether or not it is in a pause: a CPU quota that
 * concurrent GC threads use up, say, or a log that a concurrent collector cannot write.
 */
#ifndef GCTRACE_BPF_SCHED_DELAYS_H
#define GCTRACE_BPF_SCHED_DELAYS_H

#include "sched/waiting.h"

/*
 * Counts a delay of this kind that ends now. Returns true if it is the longest so far: the caller
 * then describes it in `longest`, and calls delay_described().
 */
DECLARE_GLOBAL(delay_count, struct target_slot *owner, __u64 kind, __u64 length_ns, __u64 now_ns);

enum thread_class {
	THREAD_OF_PROGRAM,
	THREAD_OF_COLLECTOR,
	THREAD_IN_BACKGROUND,
};

/* `prefix` is the start of a thread's name. */
DECLARE_GLOBAL(thread_class_of, struct target_slot *owner, __u32 prefix);
/* Whether a struct file is in the runtime's own directory. */
int is_runtime_file(struct target_slot *owner, __u64 file);

static __always_inline void delay_described(struct process_delay *delay)
{
	unlock(&delay->updating);
}

/* The task gets a CPU, and its cgroup has been throttled since it began to wait for one. */
static __always_inline void throttling_count(struct task_struct *task, const struct thread *thread,
					     struct throttling throttling, __u64 now_ns)
{
	struct target_slot *owner = target_by_id(thread->owner);
	struct process_delay *delay;

	if (!owner || !delay_count(owner, GCTRACE_PROCESS_THROTTLED,
				   least(throttling.ns, now_ns - thread->since_ns), now_ns))
		return;
	delay = &owner->delays[GCTRACE_PROCESS_THROTTLED];
	delay->longest.cause = GCTRACE_DELAY_THROTTLED;
	name_thread(delay->longest.thread, task);
	describe_quota(&delay->longest, throttling.group);
	delay_described(delay);
}

#define NO_DELAY GCTRACE_PROCESS_DELAY_COUNT

static __always_inline __u64 kind_of_sleep(struct target_slot *owner, struct task_struct *task,
					   __u32 state, __u64 file)
{
	__u32 prefix = 0, class;

	bpf_probe_read_kernel(&prefix, sizeof(prefix), task->comm);
	class = thread_class_of(owner, prefix);
	if (class == THREAD_IN_BACKGROUND)
		return NO_DELAY;
	if (state != GCTRACE_DELAY_FAULT)
		return class == THREAD_OF_COLLECTOR && is_output(syscall_of(task))
			       ? GCTRACE_PROCESS_WRITE
			       : NO_DELAY;
	if (!file)
		return GCTRACE_PROCESS_ANONYMOUS_FAULT;
	return class == THREAD_OF_COLLECTOR || is_runtime_file(owner, file)
		       ? GCTRACE_PROCESS_FILE_FAULT
		       : NO_DELAY;
}

/* The task has slept until now. What has been counted of that sleep is not counted again. */
static __always_inline void sleep_count(struct task_struct *task, const struct thread *thread,
					__u32 state, __u64 length_ns, __u64 now_ns)
{
	__u64 kind = GCTRACE_PROCESS_STOPPED, file;
	struct target_slot *owner;

	/* A tracer stops single threads. gctrace does so too, while it probes a child. */
	if (state < GCTRACE_DELAY_FAULT || state > GCTRACE_DELAY_STOPPED ||
	    length_ns < LONG_WAIT_NS || task_state(task) & TASK_TRACED)
		return;
	owner = target_by_id(thread->owner);
	if (!owner)
		return;
	file = awaited_file(task, thread, state);
	if (state != GCTRACE_DELAY_STOPPED)
		kind = kind_of_sleep(owner, task, state, file);
	barrier_var(kind);
	if (kind >= NO_DELAY || !delay_count(owner, kind, length_ns, now_ns))
		return;
	owner->delays[kind].longest.cause = state;
	describe_sleep(task, &owner->delays[kind].longest, file);
	delay_described(&owner->delays[kind]);
}

#endif
