#include "sched/delays.h"

int delay_count(struct target_slot *owner, __u64 kind, __u64 length_ns, __u64 now_ns)
{
	struct process_delay *delay;

	barrier_var(kind);
	if (!owner || kind >= GCTRACE_PROCESS_DELAY_COUNT)
		return false;
	delay = &owner->delays[kind];
	length_ns = least(length_ns, excess(now_ns, owner->live_since_ns));
	/* Delays that end at the same moment overlap, so little is lost if one is left out. */
	if (__sync_lock_test_and_set(&delay->updating, 1))
		return false;
	elapsed_add(&delay->elapsed, now_ns - length_ns, now_ns);
	if (length_ns <= delay->longest.duration_ns) {
		delay_described(delay);
		return false;
	}
	wait_reset(&delay->longest, now_ns - length_ns, length_ns);
	return true;
}

int thread_class_of(struct target_slot *owner, __u32 prefix)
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
