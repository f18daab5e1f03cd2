/*
 * Internal. The addresses of the statics in which a JVM times the current safepoint and names its
 * operation. The module finds them, and the BPF programs read them.
 */
#ifndef GCTRACE_BPF_ABI_HOTSPOT_SAFEPOINT_H
#define GCTRACE_BPF_ABI_HOTSPOT_SAFEPOINT_H

#include <linux/types.h>

#define MAX_GC_OPERATIONS 48

/* How to find the thread that asked for the current operation. */
struct hotspot_requesters {
	__u64 operation_at; /* VMThread::_cur_vm_operation; 0 if there is no way */
	__u16 os_thread_offset;
	__u16 tid_offset;
	/* The low halves of the names of the collector's own, which are not looked into. */
	__u32 gc_operation_count;
	__u32 gc_operations[MAX_GC_OPERATIONS];
};

struct hotspot_safepoints {
	/* JDK 13 and later: the addresses of SafepointTracing's statics. */
	__u64 begin_ns_at;
	__u64 reached_ns_at;
	__u64 end_ns_at;
	__u64 type_at;
	__s64 clock_offset_ns; /* of the JVM's time namespace */

	/* Before that: VMThread::_cur_vm_operation, and where type() is in its vtable. */
	__u64 operation_at;
	__u64 type_method_offset;
	/* And RuntimeService::_safepoint_timer, with the kernel's time at which that was 0. */
	__u64 timer_at;
	__u64 timer_start_ns;
};

#endif
