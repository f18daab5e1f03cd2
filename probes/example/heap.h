/* A small heap of regions. Objects are born young and are promoted by their second collection. */
#ifndef GCTRACE_EXAMPLE_HEAP_H
#define GCTRACE_EXAMPLE_HEAP_H

#include <gctrace/probes.h>
#include <stddef.h>

#define REGION_BYTES (64 << 10)
#define ROOT_SETS 24
#define ROOTS_IN_A_SET 64
#define ROOTS (ROOT_SETS * ROOTS_IN_A_SET)

struct object {
	struct object *next;
	struct object *moved_to;
	uint64_t marked_in; /* a gc_id */
	uint64_t bytes;
	uint64_t payload;
};

extern struct object *roots[ROOTS];

/* NULL when it is time to collect. An object above half a region is humongous, and never moves. */
struct object *heap_allocate(size_t bytes);
uint64_t heap_used_bytes(void);

void heap_clear_marks(void);
void heap_mark(struct object *object, uint64_t gc_id);
/* Frees the empty regions, promotes the dense ones in place, and picks the rest to evacuate. */
void heap_choose(struct gctrace_evacuation *figures);
void heap_evacuate(struct gctrace_evacuation *figures);
void heap_release(struct gctrace_evacuation *figures);

#endif
