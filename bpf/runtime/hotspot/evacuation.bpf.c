/* What G1, Shenandoah and ZGC chose to move. A record that makes no sense is not reported. */
#include "runtime/hotspot/gc_parts.h"

#define FIELD(name) (FIGURE_EVACUATION + GCTRACE_##name)
#define G1_SMALLEST_REGION_BYTES (1 << 20)
#define Z_GRANULE_BYTES (2 << 20)
#define Z_PAGE_SIZES 3
#define Z_PAGE_AGES 16

static __always_inline void add(struct open_collection *collection, __u32 figure, __u64 value)
{
	collection_set(collection, figure, collection->event.figures.values[figure] + value);
}

static __always_inline int disable_evacuation(struct target_slot *target)
{
	return gc_part_disable(target, GC_PART_EVACUATION);
}

struct g1_info {
	__u32 cset_regions;
	__u32 allocation_regions;
	__u64 cset_used_before;
	__u64 cset_used_after;
	__u64 allocation_regions_used_before;
	__u64 bytes_copied;
	__u32 regions_freed;
};

struct g1_failure {
	__u64 vtable;
	__u64 first_words;
	__u64 smallest_words;
	__u64 total_words;
	__u32 count;
};

static __always_inline int read_g1_info(struct target_slot *target,
					struct open_collection *collection, __u64 address)
{
	__u64 heap_bytes = gc_of(target)->heap_max_bytes;
	struct g1_info info;

	if (!READ_USER(&info, address))
		return lose(target, LOSS_BAD_POINTER);
	if (info.cset_regions > heap_bytes / G1_SMALLEST_REGION_BYTES ||
	    info.regions_freed > heap_bytes / G1_SMALLEST_REGION_BYTES ||
	    info.cset_used_before > heap_bytes || info.cset_used_after > heap_bytes ||
	    info.bytes_copied > heap_bytes)
		return disable_evacuation(target);
	collection_set(collection, FIELD(CSET_REGIONS), info.cset_regions);
	collection_set(collection, FIELD(CSET_USED_BEFORE), info.cset_used_before);
	collection_set(collection, FIELD(CSET_USED_AFTER), info.cset_used_after);
	collection_set(collection, FIELD(BYTES_COPIED), info.bytes_copied);
	collection_set(collection, FIELD(REGIONS_FREED), info.regions_freed);
	add(collection, FIELD(FAILED_OBJECTS), 0);
	add(collection, FIELD(FAILED_BYTES), 0);
	return 0;
}

/* There is one for each worker that failed. */
static __always_inline int read_g1_failure(struct target_slot *target,
					   struct open_collection *collection, __u64 address)
{
	struct g1_failure failure;

	if (!READ_USER(&failure, address))
		return lose(target, LOSS_BAD_POINTER);
	if (failure.total_words > gc_of(target)->heap_max_bytes / WORD_BYTES ||
	    failure.count > failure.total_words)
		return disable_evacuation(target);
	add(collection, FIELD(FAILED_OBJECTS), failure.count);
	add(collection, FIELD(FAILED_BYTES), failure.total_words * WORD_BYTES);
	return 0;
}

/* In the JVM's order, which is not JFR's. */
struct shenandoah_info {
	__u64 cset_regions;
	__u64 cset_used_before;
	__u64 cset_used_after;
	__u64 collected_old;
	__u64 collected_promoted;
	__u64 collected_young;
	__u64 free_regions;
	__u64 regions_promoted_humongous;
	__u64 regions_promoted_regular;
	__u64 regular_promoted_garbage;
	__u64 regular_promoted_free;
	__u64 regions_immediate;
	__u64 immediate_bytes;
};

static __always_inline bool fits(const struct hotspot_gc *gc, __u64 regions, __u64 bytes)
{
	return regions <= gc->heap_max_bytes / gc->region_bytes &&
	       bytes <= regions * gc->region_bytes;
}

static __always_inline int read_shenandoah_info(struct target_slot *target,
						struct open_collection *collection, __u64 address)
{
	const struct hotspot_gc *gc = gc_of(target);
	struct shenandoah_info info;

	if (!READ_USER(&info, address))
		return lose(target, LOSS_BAD_POINTER);
	if (!fits(gc, info.cset_regions, info.cset_used_before) ||
	    !fits(gc, info.regions_immediate, info.immediate_bytes) ||
	    !fits(gc, info.regions_promoted_regular, info.regular_promoted_garbage) ||
	    !fits(gc, info.free_regions, 0) || !fits(gc, info.regions_promoted_humongous, 0))
		return disable_evacuation(target);
	collection_set(collection, FIELD(CSET_REGIONS), info.cset_regions);
	collection_set(collection, FIELD(CSET_USED_BEFORE), info.cset_used_before);
	collection_set(collection, FIELD(CSET_USED_AFTER), info.cset_used_after);
	collection_set(collection, FIELD(COLLECTED_OLD), info.collected_old);
	collection_set(collection, FIELD(COLLECTED_PROMOTED), info.collected_promoted);
	collection_set(collection, FIELD(COLLECTED_YOUNG), info.collected_young);
	collection_set(collection, FIELD(FREE_REGIONS), info.free_regions);
	collection_set(collection, FIELD(REGIONS_PROMOTED_HUMONGOUS),
		       info.regions_promoted_humongous);
	collection_set(collection, FIELD(REGIONS_PROMOTED_REGULAR), info.regions_promoted_regular);
	collection_set(collection, FIELD(REGULAR_PROMOTED_GARBAGE), info.regular_promoted_garbage);
	collection_set(collection, FIELD(REGULAR_PROMOTED_FREE), info.regular_promoted_free);
	collection_set(collection, FIELD(REGIONS_IMMEDIATE), info.regions_immediate);
	collection_set(collection, FIELD(IMMEDIATE_BYTES), info.immediate_bytes);
	return 0;
}

/*
 * The set is whole from its choice until the references are updated. It is read as its evacuation
 * begins or, if it is empty or the cycle is cancelled first, as the collection ends.
 */
int gc_cset_read(struct target_slot *target, struct open_collection *collection)
{
	__u64 cset, garbage_bytes, used_bytes, regions;
	struct hotspot_gc *gc;

	if (!target || !collection)
		return 0;
	gc = gc_of(target);
	cset = gc->cset;
	gc->cset = 0;
	if (!cset)
		return 0;
	if (!READ_USER(&garbage_bytes, cset + gc->offsets.cset_garbage) ||
	    !READ_USER(&used_bytes, cset + gc->offsets.cset_used) ||
	    !READ_USER(&regions, cset + gc->offsets.cset_count))
		return lose(target, LOSS_BAD_POINTER);
	if (!fits(gc, regions, used_bytes) || garbage_bytes > used_bytes || !regions != !used_bytes)
		return disable_evacuation(target);
	collection_set(collection, FIELD(CSET_REGIONS), regions);
	collection_set(collection, FIELD(CSET_USED_BEFORE), used_bytes);
	collection_set(collection, FIELD(CSET_USED_AFTER), used_bytes - garbage_bytes);
	return 0;
}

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
int BPF_KPROBE(hotspot_g1_evacuation, __u64 tracer __attribute__((unused)), __u64 address)
{
	struct target_slot *target = gc_target(ctx, GC_PART_EVACUATION);
	struct open_collection *collection = target ? gc_in_pause(target) : NULL;

	if (!collection)
		return 0;
	return uprobe_argument(ctx) == RECORD_G1_INFO
		       ? read_g1_info(target, collection, address)
		       : read_g1_failure(target, collection, address);
}

SEC("uprobe")
int BPF_KPROBE(hotspot_shenandoah_evacuation, __u64 self __attribute__((unused)), __u64 address)
{
	struct target_slot *target = gc_target(ctx, GC_PART_EVACUATION);
	struct open_collection *collection =
		target ? gc_find(target, read_gc_id(gc_of(target)->tracers[0].id_at)) : NULL;

	if (!collection)
		return 0;
	switch (uprobe_argument(ctx)) {
	case RECORD_SHENANDOAH_INFO:
		return read_shenandoah_info(target, collection, address);
	case RECORD_SHENANDOAH_CHOOSES:
		gc_of(target)->cset = address;
		return 0;
	default:
		return gc_cset_read(target, collection);
	}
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
