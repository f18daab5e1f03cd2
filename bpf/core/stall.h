/* A stall: the collector holds up one thread, while the others may run. */
#ifndef GCTRACE_BPF_CORE_STALL_H
#define GCTRACE_BPF_CORE_STALL_H

#include "abi/open.h"
#include "core/target.h"

/* The current thread was held up. `duration_ns` may be UNKNOWN_NS, and `bytes` 0. */
int stall_report(struct target_slot *target, __u64 kind, __u64 start_ns, __u64 duration_ns,
		 __u64 bytes);
/* The runtime's own total of some stalls since `start_ns`, which names no thread and omits some. */
int stall_report_lower_bound(struct target_slot *target, __u64 kind, __u64 start_ns,
			     __u64 duration_ns);

/* The current thread begins to wait. `flags` are enum stall_flags. */
int stall_begin(struct target_slot *target, __u64 kind, __u64 bytes, __u64 flags);
/* It goes on. One that began before the attach is not reported. */
DECLARE_GLOBAL(stall_end, struct target_slot *target);

static __always_inline int stall_confirm(struct target_slot *target)
{
	target->stall_confirmed_ns = bpf_ktime_get_ns();
	return 0;
}

#endif
