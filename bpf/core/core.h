/*
 * The BPF core, as an adapter sees it. An adapter reads its runtime's arguments and calls these;
 * the core owns the maps, the quotas and the ring buffer.
 *
 * The functions that return int are global BPF functions, which the verifier checks once for
 * each program however often they are called. Their result means nothing unless stated.
 */
#ifndef GCTRACE_BPF_CORE_CORE_H
#define GCTRACE_BPF_CORE_CORE_H

#include "vmlinux.h"

#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>
#include "abi/events.h"

/* The loader sizes the first from the target limit. The second serves kernels without cookies. */
#define BPF_USDT_MAX_SPEC_CNT 1
#define BPF_USDT_MAX_IP_CNT 1
#include <bpf/usdt.bpf.h>

#include "core/collection.h"
#include "core/pause.h"
#include "core/target.h"
#include "core/why.h"

/* Reads one value from the traced process. True if it could. */
#define READ_USER(into, address)                                                                   \
	(bpf_probe_read_user(into, sizeof(*(into)), (const void *)(address)) == 0)

/* 0 if it cannot be read. */
static __always_inline __u64 read_user_u64(__u64 address)
{
	__u64 value;

	return READ_USER(&value, address) ? value : 0;
}

/* An argument of a SEC("usdt") program, or 0. */
static __always_inline __u64 usdt_value(struct pt_regs *ctx, __u64 index)
{
	long value = 0;

	bpf_usdt_arg(ctx, index, &value);
	return value;
}

/*
 * Copies a NUL-terminated string from the target, to outlive it, and stores its name in *name.
 * A string that is unreadable, too long or past the quota is counted as lost and has no name.
 */
int name_intern(struct target_slot *target, __u64 address, __u64 *name);

/* The current thread was held up. `duration_ns` may be UNKNOWN_NS, and `bytes` 0. */
int stall_report(struct target_slot *target, __u64 kind, __u64 start_ns, __u64 duration_ns,
		 __u64 bytes);
/* `from` and `to` are enum gctrace_status. */
int status_change(struct target_slot *target, __u32 from, __u32 to, __u64 now_ns);
/* The same for an adapter that keeps its own account. `since_ns` is 0 if it is not known. */
int status_report(struct target_slot *target, __u32 from, __u32 to, __u64 since_ns, __u64 now_ns);
/* The caller fills in all but the header's target and type. */
int compile_report(struct target_slot *target, struct compile_event *event);

#endif
