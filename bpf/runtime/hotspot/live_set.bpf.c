/*
 * The live set under G1 and CMS, which collect the old generation while the program runs.
 *
 * A G1 cycle frees only the regions in which nothing is alive, and leaves the rest of the garbage
 * to a series of mixed collections. So the live set is known at the end of that series, or at the
 * end of the cycle if G1 finds too little garbage to begin one.
 */
#include "runtime/hotspot/gc_parts.h"

#define PHASE_BEFORE_MIXED 2
#define PHASE_MIXED 3
#define REMARK_AND_CLEANUP 2

/* JDK 8's CollectionSetChooser, from `_curr_index` on. */
#define CHOOSER_OFFSET 0x20
struct chooser {
	__u32 next;
	__u32 length;
	__u64 others[2];
	__u64 reclaimable_bytes;
};

/* False too if that cannot be told. */
static __always_inline bool no_mixed_to_come(const struct hotspot_g1 *g1)
{
	struct chooser chooser;
	__u8 state[2];

	if (g1->state_form == G1_STATE_CHOOSER)
		return READ_USER(&chooser, read_user_u64(g1->state_at) + CHOOSER_OFFSET) &&
		       (chooser.next >= chooser.length ||
			chooser.reclaimable_bytes * 100 <= g1->committed_bytes * g1->waste_percent);
	if (g1->state_form == G1_STATE_UNKNOWN || !READ_USER(&state, g1->state_at))
		return false;
	if (g1->state_form == G1_STATE_FLAGS)
		return state[0] && !state[1];
	return state[0] != PHASE_BEFORE_MIXED && state[0] != PHASE_MIXED;
}

int g1_young_ended(struct target_slot *target, struct open_collection *collection, __u32 type)
{
	struct hotspot_gc *gc;
	__u64 heap_bytes;

	if (!target || !collection || !collection_has(collection, FIGURE_HEAP_AFTER))
		return 0;
	gc = gc_of(target);
	heap_bytes = collection_get(collection, FIGURE_HEAP_AFTER);
	if (type == gc->offsets.g1_starts_marking) {
		gc->g1.marked_bytes = heap_bytes;
		gc->g1.cycle_pauses = 0;
		gc->g1.ran_out_of_room = false;
	}
	/*
	 * With no free region, G1 cuts the series short and leaves the garbage. A collection also
	 * fails on a pinned region, but then it still frees eden.
	 */
	if (collection->event.failure &&
	    heap_bytes >= collection_get(collection, FIGURE_HEAP_BEFORE))
		gc->g1.ran_out_of_room = true;
	if (type == gc->offsets.g1_mixed && !gc->g1.ran_out_of_room && no_mixed_to_come(&gc->g1))
		collection_set(collection, FIGURE_LIVE_BYTES, heap_bytes);
	return 0;
}

/* Remark may have to be repeated, so any later pause may be the Cleanup, which decides. */
int g1_cycle_pause_ended(struct target_slot *target)
{
	struct hotspot_g1 *g1;
	__u64 freed_bytes;

	if (!target)
		return 0;
	g1 = &gc_of(target)->g1;
	g1_count_regions(g1, &g1->after);
	freed_bytes = g1->before.old + g1->before.humongous - g1->after.old - g1->after.humongous;
	g1->marked_bytes = freed_bytes < g1->marked_bytes ? g1->marked_bytes - freed_bytes : 0;
	if (++g1->cycle_pauses >= REMARK_AND_CLEANUP)
		g1->cycle_live_bytes = no_mixed_to_come(g1) ? g1->marked_bytes : 0;
	return 0;
}

/* CMS sweeps all garbage, and takes whatever was promoted meanwhile to be alive. */
static __always_inline __u64 swept_live_bytes(const struct hotspot_gc *gc,
					      const struct pool_uses *pools)
{
	__u64 old_bytes = pools->of[GCTRACE_POOL_OLD].after;

	if (!pools->known || old_bytes < gc->promoted_in_cycle)
		return 0;
	return old_bytes - gc->promoted_in_cycle + pools->of[GCTRACE_POOL_SURVIVOR].before;
}

int gc_cycle_ended(struct target_slot *target, struct open_collection *collection, __u32 style)
{
	struct hotspot_gc *gc;
	__u64 live_bytes;

	if (!target || !collection)
		return 0;
	gc = gc_of(target);
	live_bytes = style == TRACER_CMS ? swept_live_bytes(gc, &collection->event.pools)
					 : gc->g1.cycle_live_bytes;
	gc->g1.cycle_live_bytes = 0;
	if (live_bytes)
		collection_set(collection, FIGURE_LIVE_BYTES, live_bytes);
	return 0;
}
