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

struct node_state {
	__u32 collections; /* whether they are wanted */
	__u32 last_domain;
	__u64 last_gc_id;
};

#endif
