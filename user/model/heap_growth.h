/*
 * How each class has grown since the first walk of a heap.
 *
 * Eden fills with garbage and is emptied again, which would hide any leak. So once there has been
 * a collection, only what has survived one counts.
 */
#ifndef GCTRACE_MODEL_HEAP_GROWTH_H
#define GCTRACE_MODEL_HEAP_GROWTH_H

#include "model/record.h"

typedef struct heap_growth heap_growth_t;

struct heap_growth *heap_growth_new(void);
void heap_growth_free(struct heap_growth *growth);
/* Takes a RECORD_HEAP with all of its classes. Each but the first is given their growth. */
void heap_growth_measure(struct heap_growth *growth, struct record *walk);

/* Sets its totals, and keeps the `count` classes that grew most, or else are largest. */
void heap_keep_top(struct record *walk, size_t count);
/* For qsort(), on struct class_count: the most growth first, and then the most bytes. */
int class_growth_order(const void *first, const void *second);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(heap_growth_t, heap_growth_free)

#endif
