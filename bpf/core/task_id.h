/*
 * No helper finds a task by its id on every kernel that gctrace runs on, so this looks it up as the
 * kernel does: in the radix tree of the PID namespace.
 */
#ifndef GCTRACE_BPF_CORE_TASK_ID_H
#define GCTRACE_BPF_CORE_TASK_ID_H

#include "core/base.h"

/* Ids have 22 bits at most, and a node takes 6 of them, or 4 in a kernel for small machines. */
#define MAX_TREE_DEPTH 6
#define NODE_TAG 2ULL
#define TAG_MASK 3ULL

static __always_inline struct pid_namespace *namespace_of(struct task_struct *task)
{
	struct pid *pid = BPF_CORE_READ(task, thread_pid);
	char *numbers = (char *)pid + bpf_core_field_offset(struct pid, numbers);
	struct upid *innermost = (void *)(numbers + (__u64)BPF_CORE_READ(pid, level) *
							    bpf_core_type_size(struct upid));

	return BPF_CORE_READ(innermost, ns);
}

/* The address of a struct pid, or 0. An id past the tree's end gives that of another. */
static __always_inline __u64 look_up(struct pid_namespace *namespace, __u32 id)
{
	__u64 entry = (__u64)BPF_CORE_READ(namespace, idr.idr_rt.xa_head);
	__u32 slots = bpf_core_field_size(struct xa_node, slots) / sizeof(void *);

	for (__u32 depth = 0; depth < MAX_TREE_DEPTH && (entry & TAG_MASK) == NODE_TAG; depth++) {
		struct xa_node *node = (struct xa_node *)(entry - NODE_TAG);
		__u64 index = id >> BPF_CORE_READ(node, shift) & (slots - 1);

		bpf_probe_read_kernel(&entry, sizeof(entry),
				      (char *)node + bpf_core_field_offset(struct xa_node, slots) +
					      index * sizeof(void *));
	}
	return entry & TAG_MASK ? 0 : entry;
}

/* `id` is in the current task's PID namespace. The result is only for BPF_CORE_READ(), or NULL. */
static __always_inline struct task_struct *task_with_id(__u32 id)
{
	struct task_struct *self = (struct task_struct *)bpf_get_current_task();
	struct pid *pid = (struct pid *)look_up(namespace_of(self), id);
	char *link = (char *)BPF_CORE_READ(pid, tasks[0].first);

	return link ? (void *)(link - bpf_core_field_offset(struct task_struct, pid_links)) : NULL;
}

#endif
