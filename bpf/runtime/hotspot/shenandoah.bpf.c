/* What Shenandoah chose to move. */
#include "runtime/hotspot/evacuation.h"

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
	return regions <= gc->heap_max_bytes / gc->shenandoah.region_bytes &&
	       bytes <= regions * gc->shenandoah.region_bytes;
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
	cset = gc->shenandoah.cset;
	gc->shenandoah.cset = 0;
	if (!cset)
		return 0;
	if (!READ_USER(&garbage_bytes, cset + gc->shenandoah.cset_garbage) ||
	    !READ_USER(&used_bytes, cset + gc->shenandoah.cset_used) ||
	    !READ_USER(&regions, cset + gc->shenandoah.cset_count))
		return lose(target, LOSS_BAD_POINTER);
	if (!fits(gc, regions, used_bytes) || garbage_bytes > used_bytes || !regions != !used_bytes)
		return disable_evacuation(target);
	collection_set(collection, FIELD(CSET_REGIONS), regions);
	collection_set(collection, FIELD(CSET_USED_BEFORE), used_bytes);
	collection_set(collection, FIELD(CSET_USED_AFTER), used_bytes - garbage_bytes);
	return 0;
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
		gc_of(target)->shenandoah.cset = address;
		return 0;
	default:
		return gc_cset_read(target, collection);
	}
}
