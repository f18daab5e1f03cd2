/* What ZGC chose to move. */
#include "runtime/hotspot/evacuation.h"

#define Z_GRANULE_BYTES (2 << 20)
#define Z_PAGE_SIZES 3
#define Z_PAGE_AGES 16

/* The pages of one size and age. JDK 17 has no `selected`, and `relocate_bytes` in its place. */
struct z_group {
	__u64 candidates;
	__u64 total_bytes;
	__u64 live_bytes;
	__u64 empty_bytes;
	__u64 selected;
};

struct z_sum {
	__u64 next;
	__u64 group_bytes;
	__u64 selected;
	__u64 empty_bytes;
	__u64 relocate_bytes;
	bool senseless;
};

static long add_z_group(__u64 index, struct z_sum *sum)
{
	__u64 address = sum->next + index * sum->group_bytes, relocate_bytes;
	struct z_group group;

	if (!READ_USER(&group, address) ||
	    !READ_USER(&relocate_bytes, address + sum->group_bytes - WORD_BYTES) ||
	    group.total_bytes % Z_GRANULE_BYTES || group.empty_bytes > group.total_bytes ||
	    relocate_bytes > group.total_bytes) {
		sum->senseless = true;
		return 1;
	}
	sum->selected += group.selected;
	sum->empty_bytes += group.empty_bytes;
	sum->relocate_bytes += relocate_bytes;
	return 0;
}

/* A major collection selects a set for each generation, and they are summed. */
static __always_inline int read_z_groups(struct target_slot *target,
					 struct open_collection *collection, __u64 address,
					 __u32 record)
{
	bool counted = record != RECORD_Z_GROUPS;
	struct z_sum sum = {
		.next = address,
		.group_bytes = sizeof(struct z_group) + (counted ? WORD_BYTES : 0),
	};

	bpf_loop(Z_PAGE_SIZES * (record == RECORD_Z_AGED_GROUPS ? Z_PAGE_AGES : 1), add_z_group,
		 &sum, 0);
	if (sum.senseless)
		return disable_evacuation(target);
	if (counted)
		add(collection, FIELD(CSET_REGIONS), sum.selected);
	add(collection, FIELD(IMMEDIATE_BYTES), sum.empty_bytes);
	add(collection, FIELD(BYTES_COPIED), sum.relocate_bytes);
	return 0;
}

/* The cycle that the present thread drives. One that began before the attach has no thread. */
static __always_inline struct open_collection *driven_cycle(struct target_slot *target)
{
	const struct hotspot_gc *gc = gc_of(target);
	__u32 tid = (__u32)bpf_get_current_pid_tgid();

	for (__u32 i = 0; i < MAX_TRACERS; i++)
		if (gc->tracers[i].tid == tid)
			return gc_find(target, read_gc_id(gc->tracers[i].id_at));
	return NULL;
}

SEC("uprobe")
int BPF_KPROBE(hotspot_z_evacuation, __u64 first, __u64 second)
{
	struct target_slot *target = gc_target(ctx, GC_PART_EVACUATION);
	struct open_collection *collection = target ? driven_cycle(target) : NULL;
	__u32 record = uprobe_argument(ctx);

	if (!collection)
		return 0;
	if (record != RECORD_Z_BYTES)
		return read_z_groups(target, collection,
				     record == RECORD_Z_AGED_GROUPS ? second : first, record);
	if (first > gc_of(target)->heap_max_bytes)
		return disable_evacuation(target);
	collection_set(collection, FIELD(BYTES_COPIED), first);
	return 0;
}
