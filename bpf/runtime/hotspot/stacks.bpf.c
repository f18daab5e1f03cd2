/*
 * Copies the top of the stack of the thread that asked for a collection or another pause. User
 * space unwinds it.
 *
 * Many threads may run out of room at once, but the VM thread runs only one's operation. That
 * thread waits until the operation is done, so its stack holds still.
 */
#include "runtime/hotspot/java_stack.h"
#include "runtime/hotspot/requester.h"

struct copy_key {
	__u32 target;
	__u32 by_caller;
};

/* Room to build the event in: for the JVM's one VM thread, and for one caller of System.gc(). */
HASH_MAP(stack_copies, struct copy_key, struct stack_event, 2);

static const struct stack_event empty_copy;

static __always_inline int send_stack(struct target_slot *target, struct stack_event *copy,
				      __u64 end)
{
	__u64 size = stack_copy_fill(&copy->stack, end, sizeof(copy->stack.bytes));

	copy->header.start_ns = bpf_ktime_get_ns();
	copy->header.duration_ns = UNKNOWN_NS;
	/* Even with --summary: only user space can tell which stacks are the same. */
	return event_send(target, EVENT_STACK, copy,
			  offsetof(struct stack_event, stack.bytes) + size);
}

static __always_inline struct hotspot_stacks *stacks_of(struct target_slot *target)
{
	return &ADAPTER_STATE(target, struct hotspot_state)->stacks;
}

/* NULL if there is no room. */
static __always_inline struct stack_event *copy_for(struct target_slot *target, enum stack_owner of,
						    __u64 label, __u64 thread)
{
	const struct copy_key key = { target->id, of == STACK_OF_GC_CALLER };
	struct stack_event *copy;

	if (!bpf_map_lookup_elem(&stack_copies, &key))
		bpf_map_update_elem(&stack_copies, &key, &empty_copy, BPF_NOEXIST);
	copy = bpf_map_lookup_elem(&stack_copies, &key);
	if (!copy) {
		lose(target, LOSS_MAP_FULL);
		return NULL;
	}
	copy->of = of;
	copy->label = label;
	copy->stack.top = last_java_frame(&stacks_of(target)->thread, thread);
	return copy;
}

/* Of the thread whose operation the VM thread is running. */
static __always_inline int copy_stack(struct target_slot *target, enum stack_owner of, __u64 label)
{
	const struct hotspot_stacks *jvm = stacks_of(target);
	__u64 operation = running_operation(target);
	__u64 thread = read_user_u64(operation + CALLING_THREAD_OFFSET);
	__u64 sp = read_user_u64(thread + jvm->thread.last_sp);
	__u64 end = stack_end(&jvm->thread, thread, operation);
	struct named_thread named = {};
	struct stack_event *copy;

	/* A Java caller has the operation on its stack, below its last Java frame. */
	if (sp <= operation || sp >= end)
		return 0;
	copy = copy_for(target, of, label, thread);
	if (!copy)
		return 0;
	if (!READ_USER(&copy->gc_id, jvm->next_gc_id_at) ||
	    !READ_USER(&copy->safepoint, jvm->safepoint_counter_at))
		return lose(target, LOSS_BAD_POINTER);
	copy->gc_id -= jvm->ids_ahead;
	requester_find(target, operation, &named);
	__builtin_memcpy(copy->thread, named.name, THREAD_NAME_SIZE);
	return send_stack(target, copy, end);
}

SEC("uprobe")
int BPF_KPROBE(hotspot_trigger_stack, __u64 tracer __attribute__((unused)), __u32 cause)
{
	struct target_slot *target = uprobe_target(ctx);

	/* A concurrent cycle starts on another thread, whatever the VM thread is doing. */
	if (!target || !stack_end(&stacks_of(target)->thread,
				  read_user_u64(stacks_of(target)->vm_thread_at), PT_REGS_SP(ctx)))
		return 0;
	return copy_stack(target, STACK_OF_TRIGGER, HOTSPOT_NAME(GC_NAME_CAUSE, cause));
}

/* Fires once all threads have stopped. */
SEC("uprobe")
int hotspot_requester_stack(struct pt_regs *ctx)
{
	struct target_slot *target = uprobe_target(ctx);
	__u64 name = target ? running_operation_name(target) : 0;

	if (!target || !requester_is_wanted(target, name))
		return 0;
	return copy_stack(target, STACK_OF_REQUESTER, name);
}

/* Runtime.gc()'s native method jumps here, so the register of the Java thread is still intact. */
SEC("uprobe")
int hotspot_system_gc_stack(struct pt_regs *ctx)
{
	struct target_slot *target = uprobe_target(ctx);
	__u64 thread = JAVA_THREAD(ctx), end;
	struct stack_event *copy;

	if (!target)
		return 0;
	end = stack_end(&stacks_of(target)->thread, thread, PT_REGS_SP(ctx));
	if (!end || !try_lock(&stacks_of(target)->copying_caller))
		return 0;
	copy = copy_for(target, STACK_OF_GC_CALLER, HOTSPOT_NAME(GC_NAME_CAUSE, CAUSE_SYSTEM_GC),
			thread);
	if (copy && copy->stack.top.sp > PT_REGS_SP(ctx) && copy->stack.top.sp < end) {
		bpf_get_current_comm(copy->thread, sizeof(copy->thread));
		send_stack(target, copy, end);
	}
	unlock(&stacks_of(target)->copying_caller);
	return 0;
}
