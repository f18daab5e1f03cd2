/*
 * Internal. The addresses of the statics in which a JVM times the current safepoint and names its
 * operation. The module finds them, and the BPF programs read them.
 */
#ifndef GCTRACE_BPF_ABI_HOTSPOT_SAFEPOINT_H
#define GCTRACE_BPF_ABI_HOTSPOT_SAFEPOINT_H

#include <linux/types.h>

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
