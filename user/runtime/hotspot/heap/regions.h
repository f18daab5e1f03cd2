/* The regions of a heap as they are now, whatever its collector. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_HEAP_REGIONS_H
#define GCTRACE_RUNTIME_HOTSPOT_HEAP_REGIONS_H

#include "runtime/hotspot/heap/layout.h"

/* They take 16 MiB, and are a terabyte or more of heap. */
#define MAX_LISTED_REGIONS (1 << 19)

/* Whether the fields of the layout lie within a descriptor, and its regions can be numbered. */
bool regions_fit(const struct heap_layout *layout);
/* False if it holds no objects. */
bool region_read(const struct heap_layout *layout, uint32_t index, struct region *region,
		 struct region_marks *marks);
/*
 * All that hold objects, by space, as an array of struct region. A humongous object has just one.
 * Those past the limit add their bytes to their space's `unlisted_bytes`.
 */
GArray *regions_list(const struct heap_layout *layout, uint64_t unlisted_bytes[SPACE_COUNT]);

/* A field of a descriptor: any of struct region_fields, by name. */
#define REGION_FIELD(layout, descriptor, name, size)                                               \
	number_in(descriptor, (layout)->fields.name, size)

#endif
