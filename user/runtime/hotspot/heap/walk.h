/*
 * Counts a JVM's objects by class while it runs, by reading its memory and nothing else. The
 * result is exact if the collector allows that within a few tries, and else says that it is not.
 */
#ifndef GCTRACE_RUNTIME_HOTSPOT_HEAP_WALK_H
#define GCTRACE_RUNTIME_HOTSPOT_HEAP_WALK_H

#include "runtime/hotspot/heap/layout.h"

struct walk_options {
	/* How long it waits for a pause to end, and goes on trying for an exact result. */
	uint64_t patience_ns;
	/* Called after every piece; a new try starts from 0. Returns false to end the walk. */
	bool (*progress)(uint64_t done_bytes, uint64_t total_bytes, void *context);
	void *context;
};

/* A RECORD_HEAP with every class, in no order. NULL if it fails or is ended. */
struct record *heap_walk(const struct heap_layout *layout, const struct walk_options *options,
			 struct error *err);

#endif
