/* What the caller of a heap walk decides. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_HEAP_WALK_OPTIONS_H
#define GCTRACE_RUNTIME_HOTSPOT_HEAP_WALK_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

struct walk_options {
	/* How long it waits for a pause to end, and goes on trying for an exact result. */
	uint64_t patience_ns;
	/* Called after every piece; a new try starts from 0. Returns false to end the walk. */
	bool (*progress)(uint64_t done_bytes, uint64_t total_bytes, void *context);
	void *context;
};

#endif
