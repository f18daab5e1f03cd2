/*
 * Where Go keeps the sizes that GODEBUG=gctrace=1 prints, and its memory limit. A stripped program
 * has no table of its variables, so their addresses are taken from the code that uses them.
 */
#ifndef GCTRACE_RUNTIME_GO_HEAP_H
#define GCTRACE_RUNTIME_GO_HEAP_H

#include "abi/go.h"
#include "elf/image.h"
#include "process/process.h"
#include "runtime/go/pclntab.h"

/* Offsets in the pacer's state, runtime.gcController. */
struct pacer_layout {
	uint32_t live_offset;	/* heapLive */
	uint32_t marked_offset; /* heapMarked */
	uint32_t limit_offset;	/* memoryLimit, or 0 in a Go that has none */
};

/*
 * `text` is where the table's entries count from. If it fails, `heap` is untouched and `err` has
 * the reason.
 */
bool go_heap_find(const struct image *image, const struct pclntab *table, uint64_t text,
		  const struct pacer_layout *pacer, struct go_heap *heap, struct error *err);
/* The limit now. 0 if there is none, or if the runtime has yet to read GOMEMLIMIT. */
uint64_t go_heap_limit_bytes(const struct process *process, const struct go_heap *heap);

#endif
