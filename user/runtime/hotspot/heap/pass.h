/*
 * One pass over a heap. It lists the regions and the TLABs at one moment, and counts the objects
 * that were there then. What is allocated or promoted later lies above those tops, and is not read.
 */
#ifndef GCTRACE_RUNTIME_HOTSPOT_HEAP_PASS_H
#define GCTRACE_RUNTIME_HOTSPOT_HEAP_PASS_H

#include "runtime/hotspot/heap/activity.h"
#include "runtime/hotspot/heap/scan.h"
#include "runtime/hotspot/heap/walk_options.h"

typedef struct pass {
	const struct heap_layout *layout;
	const struct walk_options *options;
	struct classes *classes;
	struct scan *scan;
	GArray *regions;       /* struct region */
	GArray *gaps;	       /* struct gap */
	struct activity first; /* at that moment */

	uint64_t used_bytes[SPACE_COUNT];
	uint64_t walked_bytes[SPACE_COUNT];
	uint64_t unused_tlabs;
	uint64_t unused_tlab_bytes[SPACE_COUNT];
	uint64_t passed_bytes; /* of the regions that it is done with, for the progress */
	bool is_cancelled;
	bool pause_goes_on; /* it ran out of patience */
} pass_t;

struct pass *pass_new(const struct heap_layout *layout, const struct walk_options *options);
void pass_free(struct pass *pass);

/* Lists the regions and the TLABs. False if a pause was on meanwhile, or since `first`. */
bool pass_begin(struct pass *pass, struct activity first);
/* A cursor over a region's objects. */
struct cursor pass_cursor(const struct pass *pass, const struct region *region);
/* Counts the unused end of a TLAB. */
void pass_add_gap(struct pass *pass, enum space space, uint64_t bytes);
/* Tells how far into the present region it has come. False if it is to stop. */
bool pass_goes_on(struct pass *pass, uint64_t bytes_in_region);

/*
 * Counts only what no collection has touched since that moment, and skips the rest. With
 * `needs_young` it stops and returns false if it skips any before the old generation.
 */
bool pass_count_exactly(struct pass *pass, bool needs_young);
/*
 * Counts whatever holds still while it is read, in a pause too. Objects that move may be missed or
 * counted twice.
 */
void pass_estimate(struct pass *pass);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(pass_t, pass_free)

#endif
