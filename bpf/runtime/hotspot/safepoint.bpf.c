/* HotSpot's safepoints, as pauses. All of these run on the VM thread. */
#include "runtime/hotspot/gc_parts.h"
#include "runtime/hotspot/requester.h"

static __always_inline const struct hotspot_safepoints *layout(struct target_slot *target)
{
	return &ADAPTER_STATE(target, struct hotspot_state)->safepoints;
}

static __always_inline void name_requester(struct target_slot *target, __u64 operation_name,
					   char *into)
{
	struct named_thread thread = {};

	if (requester_is_wanted(target, operation_name) &&
	    requester_find(target, running_operation(target), &thread))
		__builtin_memcpy(into, thread.name, THREAD_NAME_SIZE);
}

/*
 * JDK 13 and later keep the very clock readings that they log. This one probe, which fires after
 * the last of them, is then enough, and adds nothing to the logged pause.
 */
SEC("uprobe")
int hotspot_safepoint_account(struct pt_regs *ctx)
{
	struct target_slot *target = uprobe_target(ctx);
	__u64 now_ns = bpf_ktime_get_ns();
	const struct hotspot_safepoints *jvm;
	struct pause_account account = {};
	__u64 shift_ns;
	__u32 type;

	if (!target)
		return 0;
	jvm = layout(target);
	if (!READ_USER(&account.begin_ns, jvm->begin_ns_at) ||
	    !READ_USER(&account.reached_ns, jvm->reached_ns_at) ||
	    !READ_USER(&account.end_ns, jvm->end_ns_at) || !READ_USER(&type, jvm->type_at))
		return lose(target, LOSS_BAD_POINTER);

	shift_ns = shift_to_kernel_ns(target, account.end_ns, now_ns);
	account.begin_ns += shift_ns;
	account.reached_ns += shift_ns;
	account.end_ns += shift_ns;
	account.operation = HOTSPOT_NAME(HOTSPOT_NAME_OPERATION_TYPE, type);
	name_requester(target, account.operation, account.requester);
	gc_settle(target);
	return pause_end_as(target, HOTSPOT_DOMAIN, &account);
}

static __always_inline int begin(struct target_slot *target)
{
	return target ? pause_begin(target, HOTSPOT_DOMAIN, bpf_ktime_get_ns(),
				    running_operation_name(target), false)
		      : 0;
}

/*
 * The pause that a later probe belongs to. If the first of all is no begin, that came before the
 * attach. A JVM without symbols does not say when, and its pause counts from the attach.
 */
static __always_inline struct open_pause *pause_in_progress(struct target_slot *target)
{
	struct open_pause *pause = target ? pause_find(target, HOTSPOT_DOMAIN) : NULL;
	__u64 begin_ns = 0;

	if (!target || (pause && pause->begin_ns) || target->main_pause_ended_ns)
		return pause;
	if (layout(target)->timer_at)
		begin_ns = layout(target)->timer_start_ns + read_user_u64(layout(target)->timer_at);
	if (!begin_ns || begin_ns >= target->live_since_ns)
		begin_ns = target->live_since_ns - 1;
	pause_resume(target, HOTSPOT_DOMAIN, begin_ns);
	return pause_find(target, HOTSPOT_DOMAIN);
}

static __always_inline int end(struct target_slot *target)
{
	__u64 now_ns = bpf_ktime_get_ns();
	struct open_pause *pause = pause_in_progress(target);

	if (!pause)
		return 0;
	if (!pause->event.operation && pause->begin_ns >= target->live_since_ns)
		pause->event.operation = NO_OPERATION;
	gc_settle(target);
	return pause_end(target, HOTSPOT_DOMAIN, now_ns);
}

SEC("uprobe")
int hotspot_safepoint_begin(struct pt_regs *ctx)
{
	return begin(uprobe_target(ctx));
}

SEC("uprobe")
int hotspot_safepoint_reached(struct pt_regs *ctx)
{
	struct target_slot *target = uprobe_target(ctx);
	__u64 now_ns = bpf_ktime_get_ns();
	struct open_pause *pause = pause_in_progress(target);

	if (!pause)
		return 0;
	if (!pause->event.operation)
		pause->event.operation = running_operation_name(target);
	/* These JDKs have let go of the operation by the end of the pause. */
	name_requester(target, pause->event.operation, pause->event.requester);
	return pause_reached(target, HOTSPOT_DOMAIN, now_ns);
}

SEC("uprobe")
int hotspot_safepoint_end(struct pt_regs *ctx)
{
	return end(uprobe_target(ctx));
}

SEC("usdt")
int hotspot_usdt_safepoint_begin(struct pt_regs *ctx)
{
	return begin(usdt_target(ctx));
}

/* Also fires for operations nested in the first, and for handshakes, outside any pause. */
SEC("usdt")
int BPF_USDT(hotspot_usdt_operation, __u64 name)
{
	struct target_slot *target = usdt_target(ctx);
	struct open_pause *pause = target ? pause_find(target, HOTSPOT_DOMAIN) : NULL;

	if (pause && !pause->event.operation)
		pause->event.operation = HOTSPOT_NAME(HOTSPOT_NAME_OPERATION_TEXT, name);
	return 0;
}

SEC("usdt")
int hotspot_usdt_safepoint_end(struct pt_regs *ctx)
{
	return end(usdt_target(ctx));
}
