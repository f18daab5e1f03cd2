/*
 * The numbers that a collection may have. A row here is all that a new one needs to travel from its
 * adapter's collection_set() into records, JSON, summaries and `gctrace report`.
 */
#ifndef GCTRACE_BPF_ABI_FIGURES_H
#define GCTRACE_BPF_ABI_FIGURES_H

#include <gctrace/constants.h>
#include <linux/types.h>

/*
 * Each row has a name and a JSON key. A summary leaves out the details, has the latest value of
 * each gauge, and adds up the counters.
 */
/* clang-format off */
#define DETAIL_FIGURES(ROW) \
	ROW(HEAP_BEFORE, "heap_before") \
	ROW(GENERATION, "generation") \
	ROW(TRIGGER_BYTES, "trigger_bytes") /* the allocation that asked for the collection */

#define GAUGE_FIGURES(ROW) \
	ROW(HEAP_AFTER, "heap_after") \
	ROW(HEAP_MAX_BYTES, "heap_max_bytes") /* the limit in force */ \
	ROW(HEAP_COUNT, "heap_count") /* of a collector that has a heap for each thread */ \
	ROW(LIVE_BYTES, "live_bytes") /* only if it covered the old generation */

#define COUNTER_FIGURES(ROW) \
	ROW(ALLOCATED_BYTES, "allocated_bytes") /* since the collection before */ \
	ROW(ALLOCATION_NS, "allocation_ns") /* the time in which they were allocated */ \
	ROW(PROMOTED_BYTES, "promoted_bytes") \
	ROW(OBJECTS_COLLECTED, "objects_collected")

#define FIGURE_NAME(name, key) FIGURE_##name,

enum figure {
	DETAIL_FIGURES(FIGURE_NAME)
	GAUGE_FIGURES(FIGURE_NAME)
	COUNTER_FIGURES(FIGURE_NAME)
	FIGURE_EVACUATION, /* + enum gctrace_evacuation_field */
	FIGURE_COUNT = FIGURE_EVACUATION + GCTRACE_EVACUATION_FIELD_COUNT
};
/* clang-format on */

/* Sets of figures, with a bit for each. */
#define FIGURE_BIT(name, key) | 1ULL << FIGURE_##name
#define DETAIL_BITS (1ULL << (FIGURE_EVACUATION + GCTRACE_FREE_REGIONS) DETAIL_FIGURES(FIGURE_BIT))
#define GAUGE_BITS (0 GAUGE_FIGURES(FIGURE_BIT))

struct figures {
	__u64 known; /* a bit for each value */
	__u64 values[FIGURE_COUNT];
};

#define NO_MAXIMUM (~0ULL)

/* The bytes in use in one pool around a collection. */
struct pool_use {
	__u64 before;
	__u64 after;
	__u64 max; /* or NO_MAXIMUM */
};

struct pool_uses {
	__u64 known; /* a bit for each enum gctrace_pool */
	struct pool_use of[GCTRACE_POOL_COUNT];
};

#endif
