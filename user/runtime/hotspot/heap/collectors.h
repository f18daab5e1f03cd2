/* Each fills in its collector's part of a layout, and is false if that is not as expected. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_HEAP_COLLECTORS_H
#define GCTRACE_RUNTIME_HOTSPOT_HEAP_COLLECTORS_H

#include "runtime/hotspot/heap/layout.h"

/* After a collector's name, why its heap gets an estimate. */
#define AS_IT_IS_CONCURRENT                                                                        \
	" moves objects while the program runs, and leaves dead ones of unloaded classes that "    \
	"can pass for those of newer classes"

bool serial_spaces_find(const struct jvm *jvm, struct heap_layout *layout);
bool parallel_spaces_find(const struct jvm *jvm, struct heap_layout *layout);
bool g1_regions_find(const struct jvm *jvm, struct heap_layout *layout);
bool shenandoah_regions_find(const struct jvm *jvm, struct heap_layout *layout);
bool z_pages_find(const struct jvm *jvm, struct heap_layout *layout);

/* The `describe` of a layout whose regions are G1's. */
bool g1_region_describe(const struct heap_layout *layout, const uint8_t *descriptor,
			struct region *region, struct region_marks *marks);

#endif
