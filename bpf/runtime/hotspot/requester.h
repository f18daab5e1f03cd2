/* The thread that asked for the operation that the VM thread is running. */
#ifndef GCTRACE_BPF_RUNTIME_HOTSPOT_REQUESTER_H
#define GCTRACE_BPF_RUNTIME_HOTSPOT_REQUESTER_H

#include "abi/hotspot.h"
#include "core/core.h"

/* A VM_Operation begins with its vtable and that thread. */
#define CALLING_THREAD_OFFSET 8

static __always_inline const struct hotspot_requesters *requesters_of(struct target_slot *target)
{
	return &ADAPTER_STATE(target, struct hotspot_state)->requesters;
}

/* Its address, or 0. */
static __always_inline __u64 running_operation(struct target_slot *target)
{
	return read_user_u64(requesters_of(target)->operation_at);
}

#define NO_OPERATION HOTSPOT_NAME(HOTSPOT_NAME_NO_OPERATION, 0)

/* 0 if it is not to be had. */
static __always_inline __u64 running_operation_name(struct target_slot *target)
{
	const struct hotspot_safepoints *jvm =
		&ADAPTER_STATE(target, struct hotspot_state)->safepoints;
	__u64 operation;
	__u32 type;

	if (jvm->type_at && READ_USER(&type, jvm->type_at))
		return HOTSPOT_NAME(HOTSPOT_NAME_OPERATION_TYPE, type);
	if (!jvm->operation_at || !READ_USER(&operation, jvm->operation_at))
		return 0;
	if (!operation)
		return NO_OPERATION;
	return HOTSPOT_NAME(HOTSPOT_NAME_OPERATION_CODE,
			    read_user_u64(read_user_u64(operation) + jvm->type_method_offset));
}

/* Returns whether there is one. For the VM thread to call, which is itself no requester. */
int requester_find(struct target_slot *target, __u64 operation, struct named_thread *out);
/* Whether a pause for the operation of this name gets a requester: it is not the collector's. */
int requester_is_wanted(struct target_slot *target, __u64 name);

#endif
