/* Which target a probe fired for, and that target's share of the maps and the ring buffer. */
#ifndef GCTRACE_BPF_CORE_TARGET_H
#define GCTRACE_BPF_CORE_TARGET_H

#include "abi/events.h"
#include "core/base.h"

/* Declares a map for any number of files. The loader scales hash maps by the target limit. */
#define HASH_MAP(name, key_type, value_type, entries_for_one_target)                               \
	struct {                                                                                   \
		__uint(type, BPF_MAP_TYPE_HASH);                                                   \
		__uint(max_entries, entries_for_one_target);                                       \
		__type(key, key_type);                                                             \
		__type(value, value_type);                                                         \
	} name SEC(".maps") __weak

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct target_slot);
} targets SEC(".maps") __weak;
LIVES_IN_ARRAY(struct target_slot, targets)

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, RING_BYTES_FOR_ONE_TARGET);
} events SEC(".maps") __weak;

/* NULL while the target is being attached or dropped. */
static __always_inline struct target_slot *target_by_id(__u32 id)
{
	__u32 slot = TARGET_SLOT(id);
	struct target_slot *target = bpf_map_lookup_elem(&targets, &slot);

	return target && target->id == id && target->live ? target : NULL;
}

/* Probes stay in a process that execs the same file again, but it is another target then. */
static __always_inline struct target_slot *target_hit(__u64 cookie)
{
	struct target_slot *target = target_by_id((__u32)cookie);

	if (!target || READ_KERNEL(current_task(), self_exec_id) != target->exec_id)
		return NULL;
	target->hits++; /* only a rate is taken from it, so a lost update does no harm */
	return target;
}

/* For SEC("uprobe") and SEC("usdt") programs: the target, and the probe_spec's `argument`. */
#define uprobe_target(ctx) target_hit(probe_cookie(ctx))
#define uprobe_argument(ctx) ((__u32)(probe_cookie(ctx) >> 32))
#define usdt_target(ctx) target_hit(bpf_usdt_cookie(ctx))
#define usdt_argument(ctx) ((__u32)((__u64)bpf_usdt_cookie(ctx) >> 32))

/* The adapter's part of the slot, as the struct that its module filled through
 * PLAN_ADAPTER_STATE(). */
#define ADAPTER_STATE(target, type)                                                                \
	({                                                                                         \
		_Static_assert(sizeof(type) <= ADAPTER_STATE_SIZE, "adapter state is too large");  \
		(type *)(target)->adapter;                                                         \
	})

static __always_inline int lose(struct target_slot *target, enum loss reason)
{
	atomic_add(&target->lost[reason], 1);
	return 0;
}

/*
 * Looks `key` up, first adding it with the value `initial` if it is new and `*used` is below
 * `quota`. NULL if there is no room.
 */
static __always_inline void *entry_within_quota(void *map, const void *key, const void *initial,
						__u32 *used, __u32 quota)
{
	void *value = bpf_map_lookup_elem(map, key);

	if (value || *used >= quota)
		return value;
	/* Counted first, so that threads which race cannot take more than the quota together. */
	if (add_and_look(used, 1) >= quota ||
	    bpf_map_update_elem(map, key, initial, BPF_NOEXIST) != 0)
		atomic_add(used, -1);
	return bpf_map_lookup_elem(map, key);
}

static __always_inline void entry_remove(void *map, const void *key, __u32 *used)
{
	if (bpf_map_delete_elem(map, key) == 0)
		atomic_add(used, -1);
}

/*
 * Whether a target may have this much in the ring. Its own share is always there. It may borrow
 * more while the ring is so empty that every other target's share still fits.
 */
static __always_inline bool ring_has_room(const struct target_slot *target, __s64 wanted_bytes,
					  __u64 event_bytes)
{
	return wanted_bytes <= (__s64)target->ring_share_bytes ||
	       (wanted_bytes <= RING_BYTES_FOR_ONE_TARGET &&
		bpf_ringbuf_query(&events, BPF_RB_AVAIL_DATA) + event_bytes <=
			target->ring_pool_bytes);
}

/* Signed, as the reader may take an event before its sender has counted it. */
static __always_inline __s64 ring_waiting_bytes(const struct target_slot *target)
{
	return (__s64)(target->queued_bytes - target->drained_bytes);
}

/* The reader comes by on a timer, and is woken only when the target's share begins to fill. */
static __always_inline __u64 ring_wakeup(const struct target_slot *target, __s64 waiting_bytes,
					 __s64 event_bytes)
{
	__s64 wake_bytes = (__s64)(target->ring_share_bytes / 4);

	return waiting_bytes < wake_bytes && waiting_bytes + event_bytes >= wake_bytes
		       ? BPF_RB_FORCE_WAKEUP
		       : BPF_RB_NO_WAKEUP;
}

/* Sends `size` bytes that begin with an event_header. */
static __always_inline int event_send(struct target_slot *target, enum event_type type, void *event,
				      __u64 size)
{
	struct event_header *header = event;
	__s64 waiting_bytes = ring_waiting_bytes(target), bytes = (__s64)RING_BYTES(size);

	header->target = target->id;
	header->type = type;
	if (!ring_has_room(target, waiting_bytes + bytes, bytes) ||
	    bpf_ringbuf_output(&events, event, size, ring_wakeup(target, waiting_bytes, bytes)))
		return lose(target, LOSS_RING_FULL);
	atomic_add(&target->queued_bytes, bytes);
	return 0;
}

PASSED_TO_COPY(struct histogram_key)
PASSED_TO_COPY(struct count_key)

/* `like` needs its kind and label; the rest is filled in. */
DECLARE_GLOBAL(histogram_add, struct target_slot *target, struct histogram_key *like, __u64 ns);

static __always_inline int histogram_count(struct target_slot *target, enum histogram_kind kind,
					   __u64 label, __u64 ns)
{
	struct histogram_key key = { .kind = kind, .label = label };

	return histogram_add(target, &key, ns);
}

/* Counts one in the row that is `like` this, and adds `amount` to its sum. */
DECLARE_GLOBAL(count_add, struct target_slot *target, struct count_key *like, __u64 amount);

#endif
