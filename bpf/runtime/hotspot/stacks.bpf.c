/*
 * Copies the top of the stack of the thread that asked for a collection or another pause. User
 * space unwinds it.
 *
 * Many threads may run out of room at once, but the VM thread runs only one's operation. That
 * thread waits until the operation is done, so its stack holds still.
 */
#include "runtime/hotspot/requester.h"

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

static __always_inline const struct hotspot_stacks *stacks_of(struct target_slot *target)
{
	return &ADAPTER_STATE(target, struct hotspot_state)->stacks;
}

static __always_inline int copy_stack(struct target_slot *target, bool of_requester)
{
	const struct hotspot_stacks *jvm = stacks_of(target);
	__u64 operation, thread, sp, end;
	struct stack_event *copy;
	__u32 id;

	operation = running_operation(target);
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
	copy->of_requester = of_requester;
	copy->top = (struct java_frame){ sp, read_user_u64(thread + jvm->last_pc),
					 read_user_u64(thread + jvm->last_fp) };
	return send_stack(target, copy, end);
}

SEC("uprobe")
int hotspot_trigger_stack(struct pt_regs *ctx)
{
	struct target_slot *target = uprobe_target(ctx);

	/* A concurrent cycle starts on another thread, whatever the VM thread is doing. */
	if (!target || !stack_end(stacks_of(target), read_user_u64(stacks_of(target)->vm_thread_at),
				  PT_REGS_SP(ctx)))
		return 0;
	return copy_stack(target, false);
}

/* Fires once all threads have stopped. */
SEC("uprobe")
int hotspot_requester_stack(struct pt_regs *ctx)
{
	struct target_slot *target = uprobe_target(ctx);

	if (!target || !requester_is_wanted(target, running_operation_name(target)))
		return 0;
	return copy_stack(target, true);
}
