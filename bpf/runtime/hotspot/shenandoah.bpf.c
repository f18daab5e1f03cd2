/*
 * What Shenandoah chose to move. Where the JVM makes a record of that for JFR, it does so with JFR
 * off too, and the record is read. Elsewhere the same figures are counted from the regions.
 */
#include "runtime/hotspot/evacuation.h"
#include "runtime/hotspot/shenandoah.h"

/* A ShenandoahEvacuationInformation, in the JVM's order, which is not JFR's. */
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

/* The fields that every mode has. Returns whether they made sense. */
static __always_inline bool set_evacuation(const struct hotspot_gc *gc,
					   struct open_collection *collection,
					   const struct shenandoah_info *info)
{
	if (!fits(gc, info->cset_regions, info->cset_used_before) ||
	    info->cset_used_after > info->cset_used_before ||
	    !fits(gc, info->regions_immediate, info->immediate_bytes) ||
	    !fits(gc, info->free_regions, 0))
		return false;
	collection_set(collection, FIELD(CSET_REGIONS), info->cset_regions);
	collection_set(collection, FIELD(CSET_USED_BEFORE), info->cset_used_before);
	collection_set(collection, FIELD(CSET_USED_AFTER), info->cset_used_after);
	collection_set(collection, FIELD(FREE_REGIONS), info->free_regions);
	collection_set(collection, FIELD(REGIONS_IMMEDIATE), info->regions_immediate);
	collection_set(collection, FIELD(IMMEDIATE_BYTES), info->immediate_bytes);
	return true;
}

/* The same for those of generational mode. */
static __always_inline bool set_promotion(const struct hotspot_gc *gc,
					  struct open_collection *collection,
					  const struct shenandoah_info *info)
{
	if (!fits(gc, info->cset_regions, info->collected_old) ||
	    !fits(gc, info->cset_regions, info->collected_promoted) ||
	    !fits(gc, info->cset_regions, info->collected_young) ||
	    !fits(gc, info->regions_promoted_regular, info->regular_promoted_garbage) ||
	    !fits(gc, info->regions_promoted_humongous, 0))
		return false;
	collection_set(collection, FIELD(COLLECTED_OLD), info->collected_old);
	collection_set(collection, FIELD(COLLECTED_PROMOTED), info->collected_promoted);
	collection_set(collection, FIELD(COLLECTED_YOUNG), info->collected_young);
	collection_set(collection, FIELD(REGIONS_PROMOTED_HUMONGOUS),
		       info->regions_promoted_humongous);
	collection_set(collection, FIELD(REGIONS_PROMOTED_REGULAR), info->regions_promoted_regular);
	collection_set(collection, FIELD(REGULAR_PROMOTED_GARBAGE), info->regular_promoted_garbage);
	collection_set(collection, FIELD(REGULAR_PROMOTED_FREE), info->regular_promoted_free);
	return true;
}

/* Garbage beyond what is used gives a `cset_used_after` that set_evacuation() refuses. */
static __always_inline bool read_cset(const struct hotspot_gc *gc, __u64 cset,
				      struct shenandoah_info *info)
{
	const struct shenandoah_cset_offsets *offsets = &gc->shenandoah.cset_offsets;
	__u64 garbage_bytes;

	if (!READ_USER(&garbage_bytes, cset + offsets->garbage) ||
	    !READ_USER(&info->cset_used_before, cset + offsets->used) ||
	    !READ_USER(&info->cset_regions, cset + offsets->count))
		return false;
	info->cset_used_after = info->cset_used_before - garbage_bytes;
	return true;
}

static __always_inline bool read_cset_ages(const struct hotspot_gc *gc, __u64 cset,
					   struct shenandoah_info *info)
{
	const struct shenandoah_cset_offsets *offsets = &gc->shenandoah.cset_offsets;

	if (!READ_USER(&info->collected_young, cset + offsets->young) ||
	    !READ_USER(&info->collected_promoted, cset + offsets->promoted) ||
	    !READ_USER(&info->collected_old, cset + offsets->old))
		return false;
	info->collected_young -= info->collected_promoted;
	return true;
}

/* Except in the first form, the function is static, and its first argument is the set. */
static __always_inline bool read_record(const struct hotspot_gc *gc, struct pt_regs *ctx,
					__u32 record, struct shenandoah_info *info)
{
	__u64 cset = PT_REGS_PARM1(ctx);

	switch (record) {
	case RECORD_SHENANDOAH_STRUCT:
		return READ_USER(info, PT_REGS_PARM2(ctx));
	case RECORD_SHENANDOAH_ARGUMENTS:
		info->free_regions = PT_REGS_PARM2(ctx);
		info->regions_promoted_humongous = PT_REGS_PARM3(ctx);
		info->regions_promoted_regular = PT_REGS_PARM4(ctx);
		info->regular_promoted_garbage = PT_REGS_PARM5(ctx);
		info->regular_promoted_free = ENTRY_PARM6(ctx);
		info->regions_immediate = ENTRY_PARM7(ctx);
		info->immediate_bytes = ENTRY_PARM8(ctx);
		return read_cset(gc, cset, info) && read_cset_ages(gc, cset, info);
	case RECORD_SHENANDOAH_EVACUATION_PART:
		info->free_regions = PT_REGS_PARM2(ctx);
		info->regions_immediate = PT_REGS_PARM3(ctx);
		info->immediate_bytes = PT_REGS_PARM4(ctx);
		return read_cset(gc, cset, info);
	default: /* The third and fourth are the garbage and free bytes of the humongous regions. */
		info->regions_promoted_humongous = PT_REGS_PARM2(ctx);
		info->regions_promoted_regular = PT_REGS_PARM5(ctx);
		info->regular_promoted_garbage = ENTRY_PARM6(ctx);
		info->regular_promoted_free = ENTRY_PARM7(ctx);
		return read_cset(gc, cset, info) && read_cset_ages(gc, cset, info);
	}
}

static __always_inline int take_record(struct target_slot *target,
				       struct open_collection *collection, struct pt_regs *ctx,
				       __u32 record)
{
	const struct hotspot_gc *gc = gc_of(target);
	struct shenandoah_info info = {};

	if (!read_record(gc, ctx, record, &info))
		return lose(target, LOSS_BAD_POINTER);
	if (record != RECORD_SHENANDOAH_EVACUATION_PART && !set_promotion(gc, collection, &info))
		return disable_evacuation(target);
	if (record != RECORD_SHENANDOAH_PROMOTION_PART && !set_evacuation(gc, collection, &info))
		return disable_evacuation(target);
	return 0;
}

struct region_walk {
	const struct shenandoah_regions *regions;
	__u64 cset_regions;
	__u64 cset_live_bytes;
	__u64 free_regions;
	__u64 trash_regions;
	__u64 trash_bytes;
	bool failed;
};

/*
 * The program has been allocating since the choice, so a region's state no longer says whether it
 * was empty then. Its live data does: only marking sets that, and every region that was in use
 * and had none became trash.
 */
static long count_region(__u64 index, struct region_walk *walk)
{
	const struct shenandoah_regions *regions = refind(walk->regions);
	struct shenandoah_region region;

	if (!regions || !read_region(regions, index, &region)) {
		walk->failed = true;
		return 1;
	}
	if (region.state == regions->trash) {
		walk->trash_regions++;
		walk->trash_bytes += region.used_bytes;
	} else if (region.state == regions->in_cset || region.state == regions->pinned_in_cset) {
		walk->cset_regions++;
		walk->cset_live_bytes += region.live_bytes;
	} else if (!region.live_bytes) {
		walk->free_regions++;
	}
	return 0;
}
LONG_LOOP(count_region)

int shenandoah_regions_counted(struct target_slot *target, struct open_collection *collection,
			       const struct region_walk *walk);

/* Global, or the verifier of Linux 6.12 would follow the loop for every value of these counts. */
__noinline int shenandoah_regions_counted(struct target_slot *target,
					  struct open_collection *collection,
					  const struct region_walk *walk)
{
	struct shenandoah_info info = {};
	struct hotspot_gc *gc;
	__u64 cset;

	if (!target || !collection || !walk)
		return 0;
	gc = gc_of(target);
	cset = gc->shenandoah.cset;
	/* The set's own figures may be had even if the regions' cannot. */
	if (walk->failed || !read_cset(gc, cset, &info)) {
		lose(target, LOSS_BAD_POINTER);
		return gc_cset_read(target, collection);
	}
	gc->shenandoah.cset = 0;
	info.free_regions = walk->free_regions;
	info.regions_immediate = walk->trash_regions;
	info.immediate_bytes = walk->trash_bytes;

	/* The set and the regions are two accounts, which vouch for each other's offsets. */
	if (walk->cset_regions != info.cset_regions ||
	    walk->cset_live_bytes != info.cset_used_after || !set_evacuation(gc, collection, &info))
		return disable_evacuation(target);
	return 0;
}

/*
 * The choice turns immediate garbage into trash, which nobody may reuse until the collector begins
 * to recycle it. In a concurrent cycle that is after the pause, so the walk holds up no Java
 * thread.
 */
static __always_inline int count_regions(struct target_slot *target,
					 struct open_collection *collection)
{
	const struct shenandoah_regions *regions = &gc_of(target)->shenandoah.regions;
	LOOP_CONTEXT(struct region_walk, walk);

	if (!walk)
		return lose(target, LOSS_MAP_FULL);
	walk->regions = regions;
	long_loop(regions->count, MAX_SHENANDOAH_REGIONS, count_region, walk);
	return shenandoah_regions_counted(target, collection, walk);
}

/* The set alone: if the walk fails, or the cycle is cancelled between its choice and recycling. */
GLOBAL(gc_cset_read, struct target_slot *target, struct open_collection *collection)
{
	struct shenandoah_info info = {};
	struct hotspot_gc *gc;
	__u64 cset;

	if (!target || !collection)
		return 0;
	gc = gc_of(target);
	cset = gc->shenandoah.cset;
	gc->shenandoah.cset = 0;
	if (!cset)
		return 0;
	if (!read_cset(gc, cset, &info))
		return lose(target, LOSS_BAD_POINTER);
	if (!fits(gc, info.cset_regions, info.cset_used_before) ||
	    info.cset_used_after > info.cset_used_before)
		return disable_evacuation(target);
	collection_set(collection, FIELD(CSET_REGIONS), info.cset_regions);
	collection_set(collection, FIELD(CSET_USED_BEFORE), info.cset_used_before);
	collection_set(collection, FIELD(CSET_USED_AFTER), info.cset_used_after);
	return 0;
}

SEC("uprobe")
int hotspot_shenandoah_evacuation(struct pt_regs *ctx)
{
	struct target_slot *target = gc_target(ctx, GC_PART_EVACUATION);
	struct open_collection *collection = target ? shenandoah_collection(target) : NULL;
	__u32 record = uprobe_argument(ctx);

	if (!collection)
		return 0;
	if (record == RECORD_SHENANDOAH_CHOOSES) {
		gc_of(target)->shenandoah.cset = PT_REGS_PARM2(ctx);
		return 0;
	}
	/* It recycles again at the end of a cycle, for the evacuated regions. */
	if (record == RECORD_SHENANDOAH_RECYCLES && !gc_of(target)->shenandoah.cset)
		return 0;
	/* A degenerated collection's live set needs no probe of its own inside the pause. */
	if (gc_of(target)->shenandoah.marking == MARKING_WHOLE_HEAP_IN_PAUSE)
		shenandoah_marking_ended(target);
	return record == RECORD_SHENANDOAH_RECYCLES ? count_regions(target, collection)
						    : take_record(target, collection, ctx, record);
}
