#include "sched/delays.h"

#define ONGOING_SLEEP_NS 100000000ULL

GLOBAL(delay_count, struct target_slot *owner, __u64 kind, __u64 length_ns, __u64 now_ns)
{
	struct process_delay *delay;

	barrier_var(kind);
	if (!owner || kind >= GCTRACE_PROCESS_DELAY_COUNT)
		return false;
	delay = &owner->delays[kind];
	length_ns = least(length_ns, excess(now_ns, owner->live_since_ns));
	/* Delays that end at the same moment overlap, so little is lost if one is left out. */
	if (!try_lock(&delay->updating))
		return false;
	elapsed_add(&delay->elapsed, now_ns - length_ns, now_ns);
	if (length_ns <= delay->longest.duration_ns) {
		delay_described(delay);
		return false;
	}
	wait_reset(&delay->longest, now_ns - length_ns, length_ns);
	return true;
}

GLOBAL(thread_class_of, struct target_slot *owner, __u32 prefix)
{
	if (!owner || !prefix)
		return THREAD_OF_PROGRAM;
	for (__u32 i = 0; i < MAX_COLLECTOR_PREFIXES; i++)
		if (*(__u32 *)owner->runtime_waits.collector_threads[i] == prefix)
			return THREAD_OF_COLLECTOR;
	for (__u32 i = 0; i < MAX_BACKGROUND_PREFIXES; i++)
		if (*(__u32 *)owner->runtime_waits.background_threads[i] == prefix)
			return THREAD_IN_BACKGROUND;
	return THREAD_OF_PROGRAM;
}

int is_runtime_file(struct target_slot *owner, __u64 file)
{
	__u64 name = 0;

	bpf_probe_read_kernel(
		&name, sizeof(name),
		BPF_CORE_READ((struct file *)file, f_path.dentry, d_parent, d_name.name));
	return owner && name && name == *(__u64 *)owner->runtime_waits.directory;
}

/* Counts the long sleeps that have not ended, so that a process that hangs does not look well. */
TASK_PROGRAM(why_still_asleep)
{
	struct task_struct *task = visited_task(ctx);
	const volatile struct thread *thread = task ? thread_of(task) : NULL;
	__u64 now_ns = bpf_ktime_get_ns(), since_ns;
	__u32 state;

	if (!thread)
		return 0;
	/* It may be waking on another CPU. */
	since_ns = thread->since_ns;
	state = thread->state;
	if (since_ns == thread->since_ns && task_state(task) &&
	    excess(now_ns, since_ns) >= ONGOING_SLEEP_NS)
		sleep_count(task, (const struct thread *)thread, state, now_ns - since_ns, now_ns);
	return 0;
}
