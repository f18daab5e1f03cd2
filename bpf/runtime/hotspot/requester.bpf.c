#include "runtime/hotspot/requester.h"

int requester_find(struct target_slot *target, __u64 operation, struct named_thread *out)
{
	const struct hotspot_requesters *jvm;
	__u64 thread, os_thread;
	__u32 tid;

	if (!target || !out || !operation)
		return false;
	jvm = requesters_of(target);
	return READ_USER(&thread, operation + CALLING_THREAD_OFFSET) && thread &&
	       READ_USER(&os_thread, thread + jvm->os_thread_offset) &&
	       READ_USER(&tid, os_thread + jvm->tid_offset) && thread_find(tid, out) &&
	       out->kernel_tid != (__u32)bpf_get_current_pid_tgid();
}

int requester_is_wanted(struct target_slot *target, __u64 name)
{
	const struct hotspot_requesters *jvm;

	if (!target)
		return false;
	jvm = requesters_of(target);
	for (__u32 i = 0; i < MAX_GC_OPERATIONS && i < jvm->gc_operation_count; i++)
		if (jvm->gc_operations[i] == (__u32)name)
			return false;
	return jvm->operation_at != 0;
}
