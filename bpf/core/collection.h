/* A collection: one GC, with its phases and figures. A concurrent one spans several pauses. */
#ifndef GCTRACE_BPF_CORE_COLLECTION_H
#define GCTRACE_BPF_CORE_COLLECTION_H

#include "core/target.h"

#define MAX_PHASE_DEPTH 8

struct collection_key {
	__u32 target;
	__u32 zero;
	__u64 domain;
	__u64 gc_id;
};

/* An adapter sets the members of `event` from `cause` to `pools` as it learns them. */
struct open_collection {
	__u8 in_pause;
	__u8 ended;
	__u8 had_slow_pause;
	__u32 depth;
	__u16 open_phases[MAX_PHASE_DEPTH];
	__u32 paths[MAX_PHASE_DEPTH]; /* of the latest phase at each level, or above it */
	struct collection_event event;
};

HASH_MAP(open_collections, struct collection_key, struct open_collection, 64);
LIVES_IN_HASH(struct open_collection, open_collections)

static __always_inline struct open_collection *collection_find(struct target_slot *target,
							       __u64 domain, __u64 gc_id)
{
	struct collection_key key = { .target = target->id, .domain = domain, .gc_id = gc_id };

	return bpf_map_lookup_elem(&open_collections, &key);
}

/*
 * Opens a collection, for collection_find() to return. It is `partial` if `start_ns` is before
 * the attach, or 0 for not known. If it is open already, nothing changes.
 */
DECLARE_GLOBAL(collection_begin, struct target_slot *target, __u64 domain, __u64 gc_id,
	       __u64 start_ns);
DECLARE_GLOBAL(collection_end, struct target_slot *target, struct open_collection *collection,
	       __u64 now_ns);
/* Ends one whose length is not known. */
int collection_end_untimed(struct target_slot *target, struct open_collection *collection);
/* Forgets one that turned out to be no collection. */
int collection_discard(struct target_slot *target, struct open_collection *collection);

/* `figure` is an enum figure, or FIGURE_EVACUATION + a field. */
static __always_inline void collection_set(struct open_collection *collection, __u32 figure,
					   __u64 value)
{
	if (figure >= FIGURE_COUNT)
		return;
	collection->event.figures.values[figure] = value;
	collection->event.figures.known |= 1ULL << figure;
}

/* 0 unless it has been set. */
static __always_inline __u64 collection_get(const struct open_collection *collection, __u32 figure)
{
	return collection->event.figures.values[figure];
}

static __always_inline bool collection_has(const struct open_collection *collection, __u32 figure)
{
	return collection->event.figures.known >> figure & 1;
}

/* Phases that are seen as they happen; they nest. */
int phase_begin(struct target_slot *target, struct open_collection *collection, __u64 name,
		bool concurrent, __u64 now_ns);
int phase_end(struct target_slot *target, struct open_collection *collection, __u64 now_ns);
/* A phase that is over. One below the top level is part of the latest that was added above it. */
int phase_add(struct target_slot *target, struct open_collection *collection, struct phase *phase);

/* For pause.bpf.c: a pause that worked for this collection has ended. */
DECLARE_GLOBAL(collection_pause_ended, struct target_slot *target, __u64 domain, __u64 gc_id,
	       bool slow);

#endif
