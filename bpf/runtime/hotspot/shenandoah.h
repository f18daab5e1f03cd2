/* What the programs for Shenandoah's evacuation and its live set share. */
#ifndef GCTRACE_BPF_RUNTIME_HOTSPOT_SHENANDOAH_H
#define GCTRACE_BPF_RUNTIME_HOTSPOT_SHENANDOAH_H

#include "runtime/hotspot/gc_parts.h"

LIVES_IN_ARRAY(struct shenandoah_regions, targets)

struct shenandoah_region {
	__u32 state;
	__u64 used_bytes;
	__u64 live_bytes;
};

#define REGION_WORD(words, index) (words)[(index) & (SHENANDOAH_REGION_WORDS - 1)]

/* It fails while the kernel is moving the page that holds the region's fields. */
static __always_inline bool read_region(const struct shenandoah_regions *regions, __u64 index,
					struct shenandoah_region *region)
{
	__u64 words[SHENANDOAH_REGION_WORDS];

	if (!READ_USER(&words, regions->first + index * regions->stride_bytes))
		return false;
	region->state = (__u32)REGION_WORD(words, regions->state_word);
	region->used_bytes =
		REGION_WORD(words, regions->top_word) - REGION_WORD(words, regions->bottom_word);
	region->live_bytes = REGION_WORD(words, regions->live_word) * WORD_BYTES;
	return true;
}

/* The one in progress. Shenandoah runs one at a time, of whatever kind. */
static __always_inline struct open_collection *shenandoah_collection(struct target_slot *target)
{
	return gc_find(target, read_gc_id(gc_of(target)->tracers[0].id_at));
}

/*
 * Sets the live set, if the marking of the collection in progress leads to one. That marking must
 * be over, and no region evacuated yet.
 */
DECLARE_GLOBAL(shenandoah_marking_ended, struct target_slot *target);

/*
 * Sets a full collection's live set. The JVM takes the heap after it only once the program is
 * allocating again, but each region's live data stays as the compaction left it.
 */
int shenandoah_full_ended(struct target_slot *target);

#endif
