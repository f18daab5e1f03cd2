/* The unused ends of the threads' TLABs. They hold stale bytes, which may look like objects. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_HEAP_TLABS_H
#define GCTRACE_RUNTIME_HOTSPOT_HEAP_TLABS_H

#include "runtime/hotspot/heap/layout.h"

struct gap {
	uint64_t start;
	uint64_t end;
};

/* Fills an array of struct gap, in address order. A thread that is changing its TLAB is missed. */
void tlabs_read(const struct heap_layout *layout, GArray *gaps);
/* The first gap that ends after `address` and lies below `top`; else an empty one at `top`. */
struct gap tlabs_next_gap(const GArray *gaps, uint64_t address, uint64_t top);

#endif
