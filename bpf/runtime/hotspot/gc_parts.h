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

/* The layout is not what it was taken for, so no later value can be trusted either. */
int gc_part_disable(struct target_slot *target, __u64 part);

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
	__u64 partitions; /* the JVM's TimePartitions */
	__u64 shift_ns;	  /* from the JVM's ticks to the kernel's clock */
	__u64 style;	  /* enum tracer_style */
};

/* Adds the phases that the JVM's timer holds. Returns whether any was concurrent. */
int gc_phases_read(struct target_slot *target, struct open_collection *collection,
		   struct timer_reading *reading);
/* Names the thread whose allocation asked for the present VM operation, if one did. */
int gc_trigger_find(struct target_slot *target, struct open_collection *collection);
/* Sets what the Java threads have allocated since the last call. Not for use in a pause. */
int gc_threads_allocated(struct target_slot *target, struct open_collection *collection);
/* Reads Shenandoah's collection set, if one was chosen and has not been read. */
int gc_cset_read(struct target_slot *target, struct open_collection *collection);

#endif
