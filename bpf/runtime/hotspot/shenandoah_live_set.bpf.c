/*
 * Shenandoah's live set: the sum of what marking found in each region. The heap after a cycle would
 * overstate it, by the garbage in every region that was not worth evacuating.
 *
 * Final Mark adds all that was allocated since Init Mark to the regions' live data. So they are
 * read just before, as the collector's thread asks for that pause and the program still runs.
 *
 * In generational mode, the old generation's marking starts from the same snapshot as a young
 * cycle, its bootstrap. The live set is the sum of those two, whatever young cycles come between.
 */
#include "runtime/hotspot/shenandoah.h"

/* The ShenandoahDegenPoint of one that takes over from no cycle, and so marks from scratch. */
#define DEGENERATED_OUTSIDE_CYCLE 1
/* The last ShenandoahAffiliation. */
#define OLD_GENERATION 2

struct live_sum {
	const struct shenandoah_regions *regions;
	__u64 affiliations_at; /* 0 if the generations need not be told apart */
	__u64 bytes;
	__u64 old_bytes;	   /* a part of those */
	__u64 old_humongous_bytes; /* in use, marked or not */
	bool unreadable;
	bool senseless;
};

static long add_live_data(__u64 index, struct live_sum *sum)
{
	const struct shenandoah_regions *regions = refind(sum->regions);
	struct shenandoah_region region;
	__u8 affiliation = 0;

	if (!regions || !read_region(regions, index, &region) ||
	    (sum->affiliations_at && !READ_USER(&affiliation, sum->affiliations_at + index))) {
		sum->unreadable = true;
		return 1;
	}
	/* An evacuated region keeps its figure until it is recycled. */
	if (region.state == regions->trash)
		return 0;
	if (region.live_bytes > region.used_bytes || affiliation > OLD_GENERATION) {
		sum->senseless = true;
		return 1;
	}
	sum->bytes += region.live_bytes;
	if (affiliation != OLD_GENERATION)
		return 0;
	sum->old_bytes += region.live_bytes;
	if (region.state < 32 && regions->humongous_states >> region.state & 1)
		sum->old_humongous_bytes += region.used_bytes;
	return 0;
}
LONG_LOOP(add_live_data)

/*
 * What is promoted by copying during the old marking adds nothing to a region's live data. A
 * humongous object is promoted in place, and brings along what a young marking counted.
 */
static __always_inline __u64 with_bootstrap(const struct hotspot_shenandoah *shenandoah,
					    const struct live_sum *sum)
{
	__u64 promoted_bytes = sum->old_humongous_bytes - shenandoah->bootstrap_old_humongous_bytes;

	return shenandoah->bootstrap_live_bytes + sum->old_bytes - promoted_bytes;
}

GLOBAL(shenandoah_marking_ended, struct target_slot *target)
{
	struct hotspot_shenandoah *shenandoah;
	struct open_collection *collection;
	LOOP_CONTEXT(struct live_sum, sum);
	__u64 marking, live_bytes;

	if (!target)
		return 0;
	shenandoah = &gc_of(target)->shenandoah;
	marking = shenandoah->marking;
	shenandoah->marking = MARKING_NONE;
	if (marking == MARKING_NONE)
		return 0;
	if (!sum)
		return lose(target, LOSS_MAP_FULL);
	sum->regions = &shenandoah->regions;
	if (marking == MARKING_BOOTSTRAP || marking == MARKING_OLD)
		sum->affiliations_at = shenandoah->generations.affiliations_at;
	long_loop(shenandoah->regions.count, MAX_SHENANDOAH_REGIONS, add_live_data, sum);
	if (sum->unreadable)
		return lose(target, LOSS_BAD_POINTER);
	live_bytes = marking == MARKING_OLD ? with_bootstrap(shenandoah, sum) : sum->bytes;
	if (sum->senseless || live_bytes > gc_of(target)->heap_max_bytes)
		return gc_part_disable(target, GC_PART_LIVE_SET);
	if (marking == MARKING_BOOTSTRAP) {
		shenandoah->bootstrap_live_bytes = sum->bytes - sum->old_bytes;
		shenandoah->bootstrap_old_humongous_bytes = sum->old_humongous_bytes;
		return 0;
	}
	/* A JVM always has objects of its own. */
	if (!live_bytes)
		return gc_part_disable(target, GC_PART_LIVE_SET);
	collection = shenandoah_collection(target);
	if (collection)
		collection_set(collection, FIGURE_LIVE_BYTES, live_bytes);
	return 0;
}

int shenandoah_full_ended(struct target_slot *target)
{
	if (!target || gc_of(target)->broken[GC_PART_LIVE_SET] ||
	    !gc_of(target)->shenandoah.regions.count)
		return 0;
	gc_of(target)->shenandoah.marking = MARKING_WHOLE_HEAP;
	return shenandoah_marking_ended(target);
}

static __always_inline bool is_whole_heap(const struct hotspot_shenandoah *shenandoah,
					  __u64 generation)
{
	__u64 global_vtable = shenandoah->generations.global_vtable;

	return !global_vtable || read_user_u64(generation) == global_vtable;
}

static __always_inline __u64 marking_of_cycle(struct hotspot_shenandoah *shenandoah,
					      __u64 generation, bool is_bootstrap)
{
	if (is_whole_heap(shenandoah, generation))
		return MARKING_WHOLE_HEAP;
	if (is_bootstrap) {
		shenandoah->bootstrap_live_bytes = 0;
		return MARKING_BOOTSTRAP;
	}
	if (shenandoah->bootstrap_live_bytes &&
	    read_user_u64(generation) == shenandoah->generations.old_vtable)
		return MARKING_OLD;
	return MARKING_NONE;
}

/*
 * A collection begins in a constructor, whose arguments follow `this`. A cycle that is cancelled
 * while it marks asks for no Final Mark. The degenerated collection that finishes its marking has
 * no live set either, since it adds what was allocated before any probe could read the regions.
 */
SEC("uprobe")
int BPF_KPROBE(hotspot_shenandoah_live_set, __u64 first, __u64 second, __u64 third)
{
	struct target_slot *target = gc_target(ctx, GC_PART_LIVE_SET);
	struct hotspot_shenandoah *shenandoah;
	bool marks_all;

	if (!target)
		return 0;
	shenandoah = &gc_of(target)->shenandoah;
	switch (uprobe_argument(ctx)) {
	case SITE_SHENANDOAH_CYCLE_BEGINS:
		shenandoah->marking = marking_of_cycle(shenandoah, second, (__u8)third);
		return 0;
	case SITE_SHENANDOAH_DEGENERATION_BEGINS:
		marks_all = (__u32)second == DEGENERATED_OUTSIDE_CYCLE &&
			    is_whole_heap(shenandoah, third);
		shenandoah->marking = marks_all ? MARKING_WHOLE_HEAP_IN_PAUSE : MARKING_NONE;
		return 0;
	default:
		if (read_user_u64(first) == shenandoah->final_mark_vtable)
			shenandoah_marking_ended(target);
		return 0;
	}
}
