#include "core/stall.h"

/* Twice the longest that Shenandoah paces a thread for by default. */
#define SHORT_STALL_NS 20000000ULL

HASH_MAP(open_stalls, struct stall_key, struct open_stall, MAX_OPEN_STALLS);
HASH_MAP(stall_sums, struct stall_sum_key, struct stall_sum, MAX_STALL_SUMS);

/* A few entries are kept for the sums without a name. */
#define MAX_NAMED_SUMS (MAX_STALL_SUMS - 8)

static __always_inline int add_to_sum(struct target_slot *target, const struct stall_event *event)
{
	struct stall_sum_key key = { .target = target->id, .kind = event->kind };
	const struct stall_sum empty = { 0 };
	struct stall_sum *sum;

	__builtin_memcpy(key.thread, event->thread, sizeof(key.thread));
	sum = entry_within_quota(&stall_sums, &key, &empty, &target->stall_sums_used,
				 MAX_NAMED_SUMS);
	if (!sum) {
		__builtin_memset(key.thread, 0, sizeof(key.thread));
		sum = entry_within_quota(&stall_sums, &key, &empty, &target->stall_sums_used,
					 MAX_STALL_SUMS);
	}
	if (!sum)
		return lose(target, LOSS_MAP_FULL);
	atomic_add(&sum->sum_ns, event->header.duration_ns);
	atomic_add(&sum->count, 1);
	atomic_add(&target->summed_stalls, 1);
	return 0;
}

int stall_count(struct target_slot *target, struct stall_event *event);

/* Adds one of known length to the summary. */
__noinline int stall_count(struct target_slot *target, struct stall_event *event)
{
	struct count_key key = { .table = COUNT_STALLED };
	const struct event_header *stall;

	if (!target || !event)
		return 0;
	stall = &event->header;
	histogram_count(target, HISTOGRAM_STALL, event->kind, stall->duration_ns);
	key.label = event->kind;
	__builtin_memcpy(key.thread, event->thread, sizeof(key.thread));
	if (key.thread[0])
		count_add(target, &key, stall->duration_ns);
	/* Stalls that end at the same moment overlap, so little is lost if one is left out. */
	if (!try_lock(&target->counting_stall))
		return 0;
	elapsed_add(&target->stalled, stall->start_ns, stall->start_ns + stall->duration_ns);
	unlock(&target->counting_stall);
	return 0;
}

static __always_inline int count_and_send(struct target_slot *target, struct stall_event *event,
					  bool may_be_summed)
{
	__u64 duration_ns = event->header.duration_ns;

	if (duration_ns != UNKNOWN_NS)
		stall_count(target, event);
	if (may_be_summed && duration_ns < SHORT_STALL_NS)
		return target->send_events ? add_to_sum(target, event) : 0;
	if (!event_wanted(target, duration_ns))
		return 0;
	return event_send(target, EVENT_STALL, event, sizeof(*event));
}

int stall_report(struct target_slot *target, __u64 kind, __u64 start_ns, __u64 duration_ns,
		 __u64 bytes)
{
	struct stall_event event = {
		.header = { .start_ns = start_ns, .duration_ns = duration_ns },
		.kind = kind,
		.bytes = bytes,
	};

	if (!target)
		return 0;
	bpf_get_current_comm(event.thread, sizeof(event.thread));
	return count_and_send(target, &event, false);
}

int stall_report_lower_bound(struct target_slot *target, __u64 kind, __u64 start_ns,
			     __u64 duration_ns)
{
	struct stall_event event = {
		.header = { .start_ns = start_ns, .duration_ns = duration_ns },
		.kind = kind,
		.lower_bound = true,
	};

	if (!target)
		return 0;
	target->has_lower_bounds = true;
	return count_and_send(target, &event, false);
}

int stall_begin(struct target_slot *target, __u64 kind, __u64 bytes, __u64 flags)
{
	struct open_stall begun = { .event = { .kind = kind, .bytes = bytes }, .flags = flags };
	struct stall_key key = { .tid = (__u32)bpf_get_current_pid_tgid() };
	struct open_stall *stall;

	if (!target)
		return 0;
	key.target = target->id;
	begun.event.header.start_ns = bpf_ktime_get_ns();
	bpf_get_current_comm(begun.event.thread, sizeof(begun.event.thread));
	stall = entry_within_quota(&open_stalls, &key, &begun, &target->open_stalls_used,
				   MAX_OPEN_STALLS);
	if (!stall)
		return lose(target, LOSS_MAP_FULL);
	if (stall->event.header.start_ns == begun.event.header.start_ns)
		return 0;
	*stall = begun;
	return lose(target, LOSS_UNBALANCED);
}

GLOBAL(stall_end, struct target_slot *target)
{
	struct stall_key key = { .tid = (__u32)bpf_get_current_pid_tgid() };
	struct open_stall *open, stall;

	if (!target)
		return 0;
	key.target = target->id;
	open = bpf_map_lookup_elem(&open_stalls, &key);
	if (!open)
		return 0;
	stall = *open;
	/* Removed first, so that user space never finds it both open and counted. */
	entry_remove(&open_stalls, &key, &target->open_stalls_used);
	if (!stall_is_real(&stall, target))
		return 0;
	stall.event.header.duration_ns = bpf_ktime_get_ns() - stall.event.header.start_ns;
	return count_and_send(target, &stall.event, stall.flags & STALL_MAY_BE_SUMMED);
}
