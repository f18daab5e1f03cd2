/*
 * Helpers for the programs that follow HotSpot's collections. Each program serves one part, such as
 * phases or evacuation, and a part is switched off by itself if it reads an impossible value.
 */
#ifndef GCTRACE_BPF_RUNTIME_HOTSPOT_GC_PARTS_H
#define GCTRACE_BPF_RUNTIME_HOTSPOT_GC_PARTS_H

#include "abi/hotspot.h"
#include "core/core.h"

/* The JVM's own value for it. */
#define NO_GC_ID 0xffffffffU
#define WORD_BYTES 8
/* Longer than any collection or stall, and shorter than a pointer taken for a time. */
#define MAX_SANE_NS (1ULL << 45)
/* An hour. A reading that seems older than this at the next probe is of another clock. */
#define MAX_READING_AGE_NS (3600ULL * 1000 * 1000 * 1000)

static __always_inline struct hotspot_gc *gc_of(struct target_slot *target)
{
	return &ADAPTER_STATE(target, struct hotspot_state)->gc;
}

/* NULL unless the target is live and this part of it is still trusted. */
static __always_inline struct target_slot *gc_target(struct pt_regs *ctx, enum gc_part part)
{
	struct target_slot *target = uprobe_target(ctx);

	return target && !gc_of(target)->broken[part] ? target : NULL;
}

/*
 * What to add to a reading of the JVM's clock to get the kernel's, given one that it has just
 * taken. A preloaded library can give a JVM a clock of its own. Its lengths still hold.
 */
static __always_inline __u64 shift_to_kernel_ns(struct target_slot *target, __u64 reading_ns,
						__u64 now_ns)
{
	__u64 shift_ns = -ADAPTER_STATE(target, struct hotspot_state)->safepoints.clock_offset_ns;

	return now_ns - (reading_ns + shift_ns) > MAX_READING_AGE_NS ? now_ns - reading_ns
								     : shift_ns;
}

/* The layout is not what it was taken for, so no later value can be trusted either. */
DECLARE_GLOBAL(gc_part_disable, struct target_slot *target, __u64 part);

static __always_inline __u32 read_gc_id(__u64 address)
{
	__u32 id;

	return READ_USER(&id, address) ? id : NO_GC_ID;
}

static __always_inline struct open_collection *gc_find(struct target_slot *target, __u64 id)
{
	return collection_find(target, HOTSPOT_DOMAIN, id);
}

/* The stop-the-world collection in progress, if its start was seen. */
static __always_inline struct open_collection *gc_in_pause(struct target_slot *target)
{
	const struct hotspot_gc *gc = gc_of(target);

	return gc->paused_id_known ? gc_find(target, gc->paused_id | GC_ID_IN_PAUSE) : NULL;
}

/* A collection that has ended, for gc_phases_read(). */
struct timer_reading {
	__u64 partitions;    /* the JVM's TimePartitions */
	__u64 shift_ns;	     /* from the JVM's ticks to the kernel's clock */
	__u32 style;	     /* enum tracer_style */
	__u32 parent_levels; /* if not 0, its phases are parts of the latest that was added */
};

/* Adds the phases that the JVM's timer holds. Returns whether any was concurrent. */
int gc_phases_read(struct target_slot *target, struct open_collection *collection,
		   struct timer_reading *reading);
/* The same for a young collection of G1, which has a table of its own. Its length must be set. */
int g1_phases_read(struct target_slot *target, struct open_collection *collection,
		   struct timer_reading *reading);
/* Names the thread whose allocation asked for the present VM operation, if one did. */
DECLARE_GLOBAL(gc_trigger_find, struct target_slot *target, struct open_collection *collection,
	       __u32 cause);
/* Names the thread that asked for a collection with one of the `requested_causes`. */
DECLARE_GLOBAL(gc_requester_find, struct target_slot *target, struct open_collection *collection,
	       __u32 cause);

enum pools_moment {
	POOLS_IF_PUBLISHED,
	POOLS_PUBLISHED, /* though the manager may have begun its next collection */
	POOLS_BEING_PUBLISHED,
};

/*
 * Adds its pools and what it promoted. `tracer` is an index into `tracers`. Returns false if the
 * memory manager is not done with them.
 */
int gc_pools_read(struct target_slot *target, struct open_collection *collection, __u64 tracer,
		  enum pools_moment moment);

/* The part of gc_settle() that is worth a call. */
DECLARE_GLOBAL(gc_settle_pending, struct target_slot *target);

/* Completes the work of the pause in progress with what the JVM records only after its end. */
static __always_inline void gc_settle(struct target_slot *target)
{
	if (gc_of(target)->unsettled)
		gc_settle_pending(target);
}

/* The live set, where it is more than the heap after a full collection. */
int g1_young_ended(struct target_slot *target, struct open_collection *collection, __u32 type);
int g1_cycle_pause_ended(struct target_slot *target);
int gc_cycle_ended(struct target_slot *target, struct open_collection *collection, __u32 style);

/* Sets what the Java threads have allocated since the last call. Not for use in a pause. */
DECLARE_GLOBAL(gc_threads_allocated, struct target_slot *target,
	       struct open_collection *collection);
/* Reads Shenandoah's collection set, if one was chosen and has not been read. */
DECLARE_GLOBAL(gc_cset_read, struct target_slot *target, struct open_collection *collection);

/* The bytes of the regions in one of G1's sets. */
static __always_inline __u64 g1_set_bytes(const struct hotspot_g1 *g1, __u64 regions_at)
{
	__u32 regions;

	return regions_at && READ_USER(&regions, regions_at) ? regions * g1->region_bytes : 0;
}

/* Under another collector it reads nothing. */
static __always_inline void g1_count_regions(const struct hotspot_g1 *g1, struct g1_sets *sets)
{
	sets->old = g1_set_bytes(g1, g1->old_regions_at);
	sets->humongous = g1->humongous_bytes_at ? read_user_u64(g1->humongous_bytes_at)
						 : g1_set_bytes(g1, g1->humongous_regions_at);
}

#endif
