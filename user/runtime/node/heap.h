/*
 * Where V8 keeps the sizes that --trace-gc prints, and the limit on its old generation. They move
 * with each version, so the offsets are taken from the code of the functions that use them.
 */
#ifndef GCTRACE_RUNTIME_NODE_HEAP_H
#define GCTRACE_RUNTIME_NODE_HEAP_H

#include "abi/node.h"
#include "elf/symbols.h"

/* If it fails, `heap` is untouched and `err` has the reason. It may succeed without the limit. */
bool node_heap_find(const struct image *image, const struct symbols *symbols,
		    struct node_heap *heap, struct error *err);

#endif
