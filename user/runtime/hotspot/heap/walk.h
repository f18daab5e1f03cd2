/*
 * Counts a JVM's objects by class while it runs, by reading its memory and nothing else. The
 * result is exact if the collector allows that within a few tries, and else says that it is not.
 */
#ifndef GCTRACE_RUNTIME_HOTSPOT_HEAP_WALK_H
#define GCTRACE_RUNTIME_HOTSPOT_HEAP_WALK_H

#include "runtime/hotspot/heap/layout.h"
#include "runtime/hotspot/heap/walk_options.h"

/* A RECORD_HEAP with every class, in no order. NULL if it fails or is ended. */
struct record *heap_walk(const struct heap_layout *layout, const struct walk_options *options,
			 struct error *err);

#endif
