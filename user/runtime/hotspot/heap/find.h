/* Works out a heap's layout, from the JVM's VMStructs and flags. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_HEAP_FIND_H
#define GCTRACE_RUNTIME_HOTSPOT_HEAP_FIND_H

#include "runtime/hotspot/heap/layout.h"

/* `symbols` are those of libjvm, which may be stripped. Free the result before the JVM. */
struct heap_layout *heap_layout_find(const struct jvm *jvm, const struct symbols *symbols,
				     struct error *err);
void heap_layout_free(struct heap_layout *layout);

#endif
