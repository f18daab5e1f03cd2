/*
 * Times the kernel's work to find memory for a thread of a target: reclaim and compaction. Both
 * run on the thread that needs the page. user/trace/kernel.c has the tracepoints.
 */
#include "sched/clocks.h"
#include "sched/delays.h"

/* The kernel's value for "no limit" is far above this. */
#define NO_LIMIT_PAGES (1ULL << 40)

static __always_inline int work_begins(enum gctrace_kernel_work work)
{
	struct thread *thread = thread_of(current_task());

	if (thread) {
		thread->memory_work = work;
		thread->memory_work_since_ns = bpf_ktime_get_ns();
	}
	return 0;
}

static __always_inline struct cgroup_subsys_state *memory_cgroup_of(struct task_struct *task)
{
	char *all = (char *)BPF_CORE_READ(task, cgroups) +
		    bpf_core_field_offset(struct css_set, subsys);
	__u64 index = bpf_core_enum_value(enum cgroup_subsys_id, memory_cgrp_id), found = 0;

	bpf_probe_read_kernel(&found, sizeof(found), all + index * sizeof(found));
	return (struct cgroup_subsys_state *)found;
}

/* Of the task's cgroup and its parents, names the one that has the least room below its limit. */
static __always_inline void describe_limit(struct process_delay *delay, struct task_struct *task)
{
	struct cgroup_subsys_state *at = memory_cgroup_of(task), *fullest = NULL;
	__u64 least_room = ~0ULL;

	for (__u32 depth = 0; at && depth < MAX_CGROUP_DEPTH; depth++) {
		struct mem_cgroup *group = (struct mem_cgroup *)at;
		__u64 limit = BPF_CORE_READ(group, memory.max),
		      high = BPF_CORE_READ(group, memory.high);
		__u64 room;

		limit = high ? least(limit, high) : limit;
		room = excess(limit, BPF_CORE_READ(group, memory.usage.counter));
		if (limit < NO_LIMIT_PAGES && room < least_room) {
			least_room = room;
			fullest = at;
			delay->limit_pages = limit;
		}
		at = BPF_CORE_READ(at, parent);
	}
	wait_name_cgroup(&delay->longest, (__u64)BPF_CORE_READ(fullest, cgroup));
}

/* Returns when the work began, or 0 if that was not seen. */
static __always_inline __u64 work_ends(struct thread *thread, __u64 now_ns)
{
	__u64 since_ns = thread->memory_work_since_ns;
	struct watch *watch = watch_of_current(thread);

	if (watch)
		memory_work_add(thread, watch, now_ns);
	thread->memory_work_since_ns = 0;
	return since_ns;
}

SEC("raw_tp")
int why_cgroup_reclaim(void *ctx __attribute__((unused)))
{
	return work_begins(GCTRACE_KERNEL_CGROUP_RECLAIM);
}

SEC("raw_tp")
int why_reclaim(void *ctx __attribute__((unused)))
{
	return work_begins(GCTRACE_KERNEL_RECLAIM);
}

SEC("raw_tp")
int why_compaction(void *ctx __attribute__((unused)))
{
	return work_begins(GCTRACE_KERNEL_COMPACTION);
}

/* For the ends of all three. */
SEC("raw_tp")
int why_memory_found(void *ctx __attribute__((unused)))
{
	struct task_struct *task = current_task();
	struct thread *thread = thread_of(task);
	struct target_slot *owner = thread ? target_by_id(thread->owner) : NULL;
	struct process_delay *delay;
	__u64 now_ns, since_ns;

	if (!thread || !owner)
		return 0;
	now_ns = bpf_ktime_get_ns();
	since_ns = work_ends(thread, now_ns);
	if (!since_ns || thread->memory_work != GCTRACE_KERNEL_CGROUP_RECLAIM ||
	    !bpf_core_type_exists(struct mem_cgroup) ||
	    !delay_count(owner, GCTRACE_PROCESS_CGROUP_RECLAIM, now_ns - since_ns, now_ns))
		return 0;
	delay = &owner->delays[GCTRACE_PROCESS_CGROUP_RECLAIM];
	name_thread(delay->longest.thread, task);
	describe_limit(delay, task);
	delay_described(delay);
	return 0;
}
