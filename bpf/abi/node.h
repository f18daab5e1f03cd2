/* Internal. What the module for Node.js and its adapter share. */
#ifndef GCTRACE_BPF_ABI_NODE_H
#define GCTRACE_BPF_ABI_NODE_H

#include <linux/types.h>

enum node_probe {
	NODE_PAUSE_BEGIN,
	NODE_COLLECT,
	NODE_PAUSE_END,
};

/* In V8's order. */
enum node_collector {
	NODE_SCAVENGER,
	NODE_MARK_COMPACTOR,
	NODE_MINOR_MARKER,
	NODE_COLLECTOR_COUNT
};

/* A name is one of these, plus V8's number for a collector or for a reason to collect. */
enum node_names {
	NODE_MAIN_PAUSES = 0x100,
	NODE_WORKER_PAUSES = 0x200,
	NODE_REASONS = 0x300,
	NODE_NUMBER_MASK = 0xff,
};

/* The size of the heap's objects, as GCTracer has it for its latest collection. */
struct node_sizes {
	__u64 before;
	__u64 after;
};

#define NODE_MAX_LIMIT_LOADS 2

/* The way from an isolate's GCTracer to its sizes. */
struct node_heap {
	__u32 sizes_offset; /* of a struct node_sizes; 0 if nothing here is known */
	__u32 heap_offset;  /* of the pointer to the Heap */
	/* From the Heap, add each offset and load a word. The last is the old generation's limit.
	 */
	__u32 limit_load_count; /* 0 if the way is not known */
	__u32 limit_offsets[NODE_MAX_LIMIT_LOADS];
};

struct node_state {
	struct node_heap heap;
	__u32 collections; /* whether they are wanted */
	__u32 last_domain;
	__u64 last_gc_id;
};

#endif
