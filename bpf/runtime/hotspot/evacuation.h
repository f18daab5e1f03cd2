/* Helpers for the programs that read what a collector chose to move. */
#ifndef GCTRACE_BPF_RUNTIME_HOTSPOT_EVACUATION_H
#define GCTRACE_BPF_RUNTIME_HOTSPOT_EVACUATION_H

#include "runtime/hotspot/gc_parts.h"

#define FIELD(name) (FIGURE_EVACUATION + GCTRACE_##name)

static __always_inline void add(struct open_collection *collection, __u32 figure, __u64 value)
{
	collection_set(collection, figure, collection_get(collection, figure) + value);
}

/* A record that makes no sense is not reported, nor is any later one. */
static __always_inline int disable_evacuation(struct target_slot *target)
{
	return gc_part_disable(target, GC_PART_EVACUATION);
}

#endif
