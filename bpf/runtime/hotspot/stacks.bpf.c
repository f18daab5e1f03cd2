/*
 * Copies the top of the stack of the thread that asked for a collection; user space unwinds it.
 *
 * Many threads may run out of room at once, but the VM thread runs only one's operation. That
 * thread waits until the operation is done, so its stack holds still.
 */
#include "abi/hotspot.h"
#include "core/core.h"

/* A VM_Operation begins with its vtable and the thread that asked for it. */
#define CALLING_THREAD_OFFSET 8

/* Room to build the event in. A JVM has one VM thread, so one for each target is enough. */
HASH_MAP(stack_copies, __u32, struct stack_event, 1);

static const struct stack_event empty_copy;

/* The end of the thread's stack if `address` is in it, else 0. */
static __always_inline __u64 stack_end(const struct hotspot_stacks *jvm, __u64 thread,
				       __u64 address)
{
	__u64 end = read_user_u64(thread + jvm->stack_base);

	return address < end && end - address <= read_user_u64(thread + jvm->stack_size) ? end : 0;
}

static __always_inline int send_stack(struct target_slot *target, struct stack_event *copy,
				      __u64 end)
{
	__u64 size = 0;

	copy->header.start_ns = bpf_ktime_get_ns();
	copy->header.duration_ns = UNKNOWN_NS;
	copy->address = (copy->top.sp - sizeof(__u64)) & -(__u64)STACK_PIECE_BYTES;
	/* In pieces, since one page that was never touched fails a whole read. */
	for (; size < sizeof(copy->bytes) && copy->address + size < end; size += STACK_PIECE_BYTES)
		if (bpf_probe_read_user(copy->bytes + size, STACK_PIECE_BYTES,
					(const void *)(copy->address + size)))
			break;
	/* Even with --summary: only user space can tell which stacks are the same. */
	return event_send(target, EVENT_STACK, copy, offsetof(struct stack_event, bytes) + size);
}

SEC("uprobe")
int hotspot_trigger_stack(struct pt_regs *ctx)
{
	struct target_slot *target = uprobe_target(ctx);
	const struct hotspot_stacks *jvm;
	__u64 operation, thread, sp, end;
	struct stack_event *copy;
	__u32 id;

	if (!target)
		return 0;
	jvm = &ADAPTER_STATE(target, struct hotspot_state)->stacks;
	/* A concurrent cycle starts on another thread, whatever the VM thread is doing. */
	if (!stack_end(jvm, read_user_u64(jvm->vm_thread_at), PT_REGS_SP(ctx)))
		return 0;
	operation = read_user_u64(jvm->operation_at);
	thread = read_user_u64(operation + CALLING_THREAD_OFFSET);
	sp = read_user_u64(thread + jvm->last_sp);
	end = stack_end(jvm, thread, operation);
	/* A Java caller has the operation on its stack, below its last Java frame. */
	if (sp <= operation || sp >= end)
		return 0;

	id = target->id;
	if (!bpf_map_lookup_elem(&stack_copies, &id))
		bpf_map_update_elem(&stack_copies, &id, &empty_copy, BPF_NOEXIST);
	copy = bpf_map_lookup_elem(&stack_copies, &id);
	if (!copy)
		return lose(target, LOSS_MAP_FULL);
	if (!READ_USER(&copy->gc_id, jvm->next_gc_id_at) ||
	    !READ_USER(&copy->safepoint, jvm->safepoint_counter_at))
		return lose(target, LOSS_BAD_POINTER);
	copy->gc_id -= jvm->ids_ahead;
	copy->top = (struct java_frame){ sp, read_user_u64(thread + jvm->last_pc),
					 read_user_u64(thread + jvm->last_fp) };
	return send_stack(target, copy, end);
}
