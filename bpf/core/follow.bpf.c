/*
 * Tells user space when one of the chosen processes is forked, calls exec or ends. The hooks run
 * for every task on the host, so each first asks whether the task is chosen.
 */
#include "abi/follow.h"
#include "core/base.h"

/* BPF_PROG() gives each program a `ctx`. */
#pragma clang diagnostic ignored "-Wunused-parameter"

#define MAX_PID_NAMESPACE_DEPTH 33
#define MAX_HIERARCHIES 32
#define MAX_CGROUP_ANCESTORS 32
#define MAX_PROCESS_ANCESTORS 64

ONE_VALUE(follow_scope, struct follow_scope);

/* Marks each thread of a descendant, since any may call exec. A mark outlasts the parent. */
TASK_STORAGE(followed, __u32, MOST_THREADS);
FREE_WITH_TASK(follow_forget, followed)

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, PROCESS_RING_BYTES);
} process_events SEC(".maps");

ONE_VALUE(follow_lost, __u64);

static __always_inline void count_lost(void)
{
	__u64 *lost = value_of(&follow_lost);

	if (lost)
		atomic_add(lost, 1);
}

/* The process's number in gctrace's PID namespace, or 0. */
static __always_inline __s32 pid_of(struct task_struct *task, const struct follow_scope *scope)
{
	struct pid *pid = BPF_CORE_READ(task, group_leader, thread_pid);
	__u32 deepest = BPF_CORE_READ(pid, level);
	char *numbers = (char *)pid + bpf_core_field_offset(struct pid, numbers);

	for (__u64 level = 0; level < MAX_PID_NAMESPACE_DEPTH && level <= deepest; level++) {
		struct upid *number = (void *)(numbers + level * bpf_core_type_size(struct upid));

		/* Else clang 19 makes one bound of the two, which Linux 5.10 cannot follow. */
		barrier_var(deepest);
		if (BPF_CORE_READ(number, ns, ns.inum) == scope->pid_namespace)
			return BPF_CORE_READ(number, nr);
	}
	return 0;
}

/* A task is in one cgroup of each hierarchy. The kernel's helpers know only that of v2. */
static __always_inline struct cgroup *cgroup_of(struct task_struct *task, __u32 hierarchy)
{
	struct css_set *set = BPF_CORE_READ(task, cgroups);
	struct list_head *head =
		(void *)((char *)set + bpf_core_field_offset(struct css_set, cgrp_links));
	struct list_head *node = BPF_CORE_READ(head, next);

	if (!hierarchy)
		return BPF_CORE_READ(set, dfl_cgrp);
	for (int i = 0; i < MAX_HIERARCHIES && node != head; i++) {
		struct cgrp_cset_link *link =
			(void *)((char *)node -
				 bpf_core_field_offset(struct cgrp_cset_link, cgrp_link));
		struct cgroup *cgroup = BPF_CORE_READ(link, cgrp);

		if ((__u32)BPF_CORE_READ(cgroup, root, hierarchy_id) == hierarchy)
			return cgroup;
		node = BPF_CORE_READ(node, next);
	}
	return NULL;
}

static __always_inline bool is_in_cgroup(struct task_struct *task, const struct follow_scope *scope)
{
	struct cgroup *cgroup = cgroup_of(task, scope->hierarchy);

	for (int i = 0; i < MAX_CGROUP_ANCESTORS && cgroup; i++) {
		if (BPF_CORE_READ(cgroup, kn, id) == scope->cgroup)
			return true;
		cgroup = BPF_CORE_READ(cgroup, self.parent, cgroup);
	}
	return false;
}

static __always_inline bool is_marked(struct task_struct *task)
{
	return task_value(&followed, task);
}

static __always_inline void mark(struct task_struct *task)
{
	if (!task_value_or_new(&followed, task))
		count_lost();
}

static __always_inline bool is_chosen(struct task_struct *task, const struct follow_scope *scope)
{
	if (scope->mode == FOLLOW_DESCENDANTS)
		return is_marked(task);
	return scope->mode == FOLLOW_CGROUP ? is_in_cgroup(task, scope) : scope->mode == FOLLOW_ALL;
}

/* The size is in it because a rebuilt file often gets the old one's inode. */
static __always_inline __u64 program_of(struct task_struct *task)
{
	struct inode *file = BPF_CORE_READ(task, mm, exe_file, f_inode);

	return BPF_CORE_READ(file, i_ino) ^ (__u64)BPF_CORE_READ(file, i_size) << 24 ^
	       (__u64)BPF_CORE_READ(file, i_sb, s_dev) << 48;
}

static __always_inline int send(struct task_struct *task, const struct follow_scope *scope,
				enum process_change change, __s32 parent)
{
	struct process_event event = {
		.time_ns = bpf_ktime_get_ns(),
		.program = change == PROCESS_EXIT ? 0 : program_of(task),
		.change = change,
		.pid = pid_of(task, scope),
		.parent = parent,
	};

	if (event.pid && bpf_ringbuf_output(&process_events, &event, sizeof(event), 0))
		count_lost();
	return 0;
}

HOOK("sched_process_fork")
int BPF_PROG(follow_fork, struct task_struct *parent, struct task_struct *child)
{
	const struct follow_scope *scope = value_of(&follow_scope);

	if (!scope)
		return 0;
	if (scope->mode == FOLLOW_DESCENDANTS && is_marked(parent))
		mark(child);
	/* A new thread, or one of the kernel's. */
	if (READ_KERNEL(child, tgid) == READ_KERNEL(parent, tgid) || !READ_KERNEL(child, mm) ||
	    !is_chosen(child, scope))
		return 0;

	bool shares_memory = BPF_CORE_READ(child, mm) == BPF_CORE_READ(parent, mm);

	return send(child, scope, shares_memory ? PROCESS_VFORK : PROCESS_FORK,
		    pid_of(parent, scope));
}

HOOK("sched_process_exec")
int BPF_PROG(follow_exec, struct task_struct *task)
{
	const struct follow_scope *scope = value_of(&follow_scope);

	return scope && is_chosen(task, scope) ? send(task, scope, PROCESS_EXEC, 0) : 0;
}

/* Two threads that end together may both find that none is left. */
HOOK("sched_process_exit")
int BPF_PROG(follow_exit, struct task_struct *task)
{
	const struct follow_scope *scope = value_of(&follow_scope);

	if (!scope || READ_KERNEL(task, signal, live.counter) || !is_chosen(task, scope))
		return 0;
	return send(task, scope, PROCESS_EXIT, 0);
}

static __always_inline bool has_marked_ancestor(struct task_struct *task)
{
	for (int i = 0; i < MAX_PROCESS_ANCESTORS && task && READ_KERNEL(task, pid); i++) {
		struct task_struct *leader = READ_KERNEL(task, group_leader);

		if (leader && is_marked(leader))
			return true;
		task = READ_KERNEL(task, real_parent);
	}
	return false;
}

/* Marks the descendants that the hooks have not seen being forked, and writes the pids of all. */
TASK_PROGRAM(follow_list)
{
	const struct follow_scope *scope = value_of(&follow_scope);
	struct task_struct *task = visited_task(ctx);
	__s32 pid;

	if (!task || !scope || !has_marked_ancestor(task))
		return 0;
	mark(task);
	if (READ_KERNEL(task, pid) != READ_KERNEL(task, tgid) ||
	    !READ_KERNEL(task, signal, live.counter))
		return 0;
	pid = pid_of(task, scope);
	visit_write(ctx, &pid, sizeof(pid));
	return 0;
}
