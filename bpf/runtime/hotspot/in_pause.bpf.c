/*
 * The end of a collection that runs inside one pause. Some of its figures are in the JVM's tables
 * only after its tracer has ended, so it is settled as the pause ends, or the next collection does.
 */
#include "runtime/hotspot/tracer.h"

static __always_inline void sum_pools(struct open_collection *collection)
{
	const struct pool_use *of = collection->event.pools.of;

	collection_set(collection, FIGURE_HEAP_BEFORE,
		       of[GCTRACE_POOL_EDEN].before + of[GCTRACE_POOL_SURVIVOR].before +
			       of[GCTRACE_POOL_OLD].before);
	collection_set(collection, FIGURE_HEAP_AFTER,
		       of[GCTRACE_POOL_EDEN].after + of[GCTRACE_POOL_SURVIVOR].after +
			       of[GCTRACE_POOL_OLD].after);
}

/* Between collections only the program changes the heap, so its growth is what was allocated. */
static __always_inline void count_allocated(struct hotspot_gc *gc,
					    struct open_collection *collection)
{
	__u64 before = collection_get(collection, FIGURE_HEAP_BEFORE);
	__u64 start_ns = collection->event.header.start_ns;

	if (gc->baseline_ns && collection_has(collection, FIGURE_HEAP_BEFORE) &&
	    before >= gc->baseline_bytes && start_ns >= gc->baseline_ns) {
		collection_set(collection, FIGURE_ALLOCATED_BYTES, before - gc->baseline_bytes);
		collection_set(collection, FIGURE_ALLOCATION_NS, start_ns - gc->baseline_ns);
	}
	gc->baseline_bytes = collection_get(collection, FIGURE_HEAP_AFTER);
	gc->baseline_ns =
		collection_has(collection, FIGURE_HEAP_AFTER) && !gc->is_sweeping ? start_ns : 0;
}

static __always_inline int settle_collection(struct target_slot *target, struct hotspot_gc *gc)
{
	struct open_collection *collection = gc_find(target, gc->ended_id | GC_ID_IN_PAUSE), *young;

	if (!collection)
		return 0;
	if (gc->pools_are_pending)
		gc_pools_read(target, collection, gc->ended_tracer, POOLS_PUBLISHED);
	if (gc->heap_is_from_pools && collection->event.pools.known)
		sum_pools(collection);
	count_allocated(gc, collection);
	if (gc->g1.young_type)
		return g1_young_ended(target, collection, gc->g1.young_type);
	if (collection->event.kind != GCTRACE_KIND_FULL)
		return 0;
	gc->g1.marked_bytes = gc->g1.cycle_live_bytes = 0; /* it aborts any cycle of G1 */
	if (collection_has(collection, FIGURE_HEAP_AFTER))
		collection_set(collection, FIGURE_LIVE_BYTES,
			       collection_get(collection, FIGURE_HEAP_AFTER));

	/* See add_abandoned_young(). */
	young = gc_find(target, (gc->ended_id - 1) | GC_ID_IN_PAUSE);
	if (young && young->event.header.duration_ns == UNKNOWN_NS &&
	    collection_has(collection, FIGURE_HEAP_BEFORE)) {
		collection_set(young, FIGURE_HEAP_BEFORE,
			       collection_get(collection, FIGURE_HEAP_BEFORE));
		collection_set(young, FIGURE_HEAP_AFTER,
			       collection_get(collection, FIGURE_HEAP_BEFORE));
	}
	return 0;
}

GLOBAL(gc_settle_pending, struct target_slot *target)
{
	struct hotspot_gc *gc;
	__u32 unsettled;

	if (!target)
		return 0;
	gc = gc_of(target);
	unsettled = gc->unsettled;
	gc->unsettled = SETTLED;
	if (unsettled == UNSETTLED_COLLECTION)
		return settle_collection(target, gc);
	return unsettled == UNSETTLED_G1_CYCLE ? g1_cycle_pause_ended(target) : 0;
}

/* Whether no collection that was seen took the id before this one, but one took that before. */
static __always_inline bool skips_an_id(const struct hotspot_gc *gc, __u32 id)
{
	__u32 latest = gc->ended_id, cycle = read_gc_id(gc->tracers[0].id_at);

	if (cycle == NO_GC_ID && gc->ended_cycle_id_known)
		cycle = gc->ended_cycle_id;
	if (cycle > latest && cycle < id)
		latest = cycle;
	return gc->ended_id_known && id == latest + 2;
}

/*
 * On JDK 11 to 21, Serial and CMS give a young collection an id and a line in the log before they
 * see that the old generation has no room. Its tracer says nothing, but the full collection skips
 * that id.
 */
static __always_inline void add_abandoned_young(struct target_slot *target,
						const struct collection_event *full)
{
	struct open_collection *young =
		open_gc(target, (__u32)full->gc_id - 1, true, full->header.start_ns);

	if (!young)
		return;
	pause_works_for(target, HOTSPOT_DOMAIN, young->event.gc_id);
	young->event.kind = GCTRACE_KIND_YOUNG;
	young->event.cause = full->cause;
	collection_set(young, FIGURE_HEAP_MAX_BYTES, gc_of(target)->heap_max_bytes);
	gc_trigger_find(target, young, 0);
	collection_end_untimed(target, young);
}

int gc_end_in_pause(struct target_slot *target, struct open_collection *collection,
		    struct tracer_reading *reading)
{
	struct collection_event *event;
	struct hotspot_gc *gc;
	__u32 type = 0;

	if (!target || !collection || !reading)
		return 0;
	gc = gc_of(target);
	event = &collection->event;
	gc_settle(target);
	if (gc->logs_abandoned_young && event->kind == GCTRACE_KIND_FULL &&
	    skips_an_id(gc, (__u32)event->gc_id))
		add_abandoned_young(target, event);
	if (gc->next_failure)
		event->failure = gc->next_failure;
	gc->next_failure = 0;
	gc_trigger_find(target, collection, reading->cause);
	if (reading->timer.style == TRACER_G1_YOUNG &&
	    READ_USER(&type, reading->tracer + gc->offsets.tracer_g1_type)) {
		if (type == gc->offsets.g1_mixed)
			event->kind = GCTRACE_KIND_MIXED;
		g1_phases_read(target, collection, &reading->timer);
	} else {
		gc_phases_read(target, collection, &reading->timer);
	}
	gc->pools_are_pending =
		!gc_pools_read(target, collection, reading->index, POOLS_IF_PUBLISHED);
	gc->g1.young_type = type;
	gc->ended_id = (__u32)event->gc_id;
	gc->ended_id_known = true;
	gc->ended_tracer = reading->index;
	gc->unsettled = UNSETTLED_COLLECTION;
	pause_works_for(target, HOTSPOT_DOMAIN, event->gc_id);
	return end_as_timed(target, collection);
}
