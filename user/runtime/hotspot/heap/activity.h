/* Whether a JVM's collector is at work, or has been since an earlier look. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_HEAP_ACTIVITY_H
#define GCTRACE_RUNTIME_HOTSPOT_HEAP_ACTIVITY_H

#include "runtime/hotspot/heap/layout.h"

/* Each count is of those that have begun. */
struct activity {
	bool is_gone;
	bool in_pause;
	uint32_t collections;
	uint32_t full_collections;
	uint32_t safepoints; /* 0 without symbols */
};

struct activity activity_read(const struct heap_layout *layout);
/* The same once no GC pause is on, or after `patience_ns`. */
struct activity activity_after_pause(const struct heap_layout *layout, uint64_t patience_ns);
/* Whether no pause was on at either look or between them, as far as they tell. */
bool activity_is_quiet(struct activity before, struct activity after);

#endif
