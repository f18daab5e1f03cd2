/*
 * The numbers that a collection may have. A row here is all that a new one needs to travel from its
 * adapter's collection_set() into records, JSON, summaries and `gctrace report`.
 */
#ifndef GCTRACE_BPF_ABI_FIGURES_H
#define GCTRACE_BPF_ABI_FIGURES_H

#include <gctrace/constants.h>
#include <linux/types.h>

/* Each row has a name and a JSON key. A summary adds up the counters, and leaves out the gauges. */
/* clang-format off */
#define GAUGE_FIGURES(ROW) \
	ROW(HEAP_BEFORE, "heap_before") \
	ROW(HEAP_AFTER, "heap_after") \
	ROW(HEAP_MAX_BYTES, "heap_max_bytes") /* the limit in force */ \
	ROW(LIVE_BYTES, "live_bytes") /* only if it covered the old generation */ \
	ROW(GENERATION, "generation") \
	ROW(TRIGGER_BYTES, "trigger_bytes") /* the allocation that asked for the collection */

#define COUNTER_FIGURES(ROW) \
	ROW(ALLOCATED_BYTES, "allocated_bytes") /* since the collection before */ \
	ROW(ALLOCATION_NS, "allocation_ns") /* the time in which they were allocated */ \
	ROW(PROMOTED_BYTES, "promoted_bytes") \
	ROW(OBJECTS_COLLECTED, "objects_collected")

#define FIGURE_NAME(name, key) FIGURE_##name,

enum figure {
	GAUGE_FIGURES(FIGURE_NAME)
	COUNTER_FIGURES(FIGURE_NAME)
	FIGURE_EVACUATION, /* + enum gctrace_evacuation_field */
	FIGURE_COUNT = FIGURE_EVACUATION + GCTRACE_EVACUATION_FIELD_COUNT
};
/* clang-format on */

struct figures {
	__u64 known; /* a bit for each value */
	__u64 values[FIGURE_COUNT];
};

#endif
