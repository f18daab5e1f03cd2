/*
 * What ZGC found alive, and what it chose to move. Both are in the statistics that it makes as it
 * selects a relocation set, outside any pause.
 */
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
	__u64 live_bytes;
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
	    group.live_bytes > group.total_bytes || relocate_bytes > group.total_bytes) {
		sum->senseless = true;
		return 1;
	}
	sum->selected += group.selected;
	sum->live_bytes += group.live_bytes;
	sum->empty_bytes += group.empty_bytes;
	sum->relocate_bytes += relocate_bytes;
	return 0;
}

/* With generations the statistics are a method's argument, and so come second. */
static __always_inline bool sum_z_groups(struct z_sum *sum, __u64 first, __u64 second, __u32 record)
{
	bool aged = record == RECORD_Z_AGED_GROUPS;

	sum->next = aged ? second : first;
	sum->group_bytes = sizeof(struct z_group) + (record == RECORD_Z_GROUPS ? 0 : WORD_BYTES);
	short_loop(Z_PAGE_SIZES * (aged ? Z_PAGE_AGES : 1), Z_PAGE_SIZES * Z_PAGE_AGES, add_z_group,
		   sum);
	return !sum->senseless;
}

/* The tracer whose cycle the present thread drives. One that began before the attach has none. */
static __always_inline const struct hotspot_tracer *driven_tracer(const struct hotspot_gc *gc)
{
	__u32 tid = (__u32)bpf_get_current_pid_tgid();

	for (__u32 i = 0; i < MAX_TRACERS; i++)
		if (gc->tracers[i].tid == tid)
			return &gc->tracers[i];
	return NULL;
}

static __always_inline struct open_collection *cycle_of(struct target_slot *target,
							const struct hotspot_tracer *tracer)
{
	return tracer ? gc_find(target, read_gc_id(tracer->id_at)) : NULL;
}

/* A major collection selects a set for each generation, and they are summed. */
SEC("uprobe")
int BPF_KPROBE(hotspot_z_evacuation, __u64 first, __u64 second)
{
	struct target_slot *target = gc_target(ctx, GC_PART_EVACUATION);
	const struct hotspot_tracer *tracer = target ? driven_tracer(gc_of(target)) : NULL;
	struct open_collection *collection = cycle_of(target, tracer);
	__u32 record = uprobe_argument(ctx);
	struct z_sum sum = {};

	if (!collection)
		return 0;
	if (record == RECORD_Z_BYTES) {
		if (first > gc_of(target)->heap_max_bytes)
			return disable_evacuation(target);
		collection_set(collection, FIELD(BYTES_COPIED), first);
		return 0;
	}
	if (!sum_z_groups(&sum, first, second, record))
		return disable_evacuation(target);
	if (record != RECORD_Z_GROUPS)
		add(collection, FIELD(CSET_REGIONS), sum.selected);
	add(collection, FIELD(IMMEDIATE_BYTES), sum.empty_bytes);
	add(collection, FIELD(BYTES_COPIED), sum.relocate_bytes);
	return 0;
}

/*
 * A major collection marks the young generation once or twice, and then the old one. The old
 * marking starts with the last young one and skips what that promotes, so those two count each
 * object once. Each generation has its own `statistics`, which tells them apart.
 */
static __always_inline void add_generation(struct hotspot_z *z, struct open_collection *major,
					   __u64 statistics, __u64 live_bytes)
{
	if (!z->young_statistics || z->major_id != major->event.gc_id ||
	    z->young_statistics == statistics)
		*z = (struct hotspot_z){ major->event.gc_id, statistics, live_bytes };
	else
		collection_set(major, FIGURE_LIVE_BYTES, z->young_live_bytes + live_bytes);
}

/* The "Live" row of the JVM's log. Pages that were allocated since marking began are not in it. */
SEC("uprobe")
int BPF_KPROBE(hotspot_z_live_set, __u64 first, __u64 second)
{
	struct target_slot *target = gc_target(ctx, GC_PART_LIVE_SET);
	const struct hotspot_tracer *tracer = target ? driven_tracer(gc_of(target)) : NULL;
	struct open_collection *collection = cycle_of(target, tracer);
	__u32 record = uprobe_argument(ctx);
	struct z_sum sum = {};
	struct hotspot_gc *gc;

	if (!collection)
		return 0;
	gc = gc_of(target);
	if (record == RECORD_Z_BYTES)
		sum.live_bytes = first;
	else
		sum_z_groups(&sum, first, second, record);
	if (sum.senseless || sum.live_bytes > gc->heap_max_bytes)
		return gc_part_disable(target, GC_PART_LIVE_SET);
	if (record != RECORD_Z_AGED_GROUPS)
		collection_set(collection, FIGURE_LIVE_BYTES, sum.live_bytes);
	else if (tracer->kind == GCTRACE_KIND_MAJOR)
		add_generation(&gc->z, collection, first, sum.live_bytes);
	return 0;
}
