/* Internal. What the adapter needs to sample a JVM's allocations, and the event that it sends. */
#ifndef GCTRACE_BPF_ABI_HOTSPOT_SAMPLES_H
#define GCTRACE_BPF_ABI_HOTSPOT_SAMPLES_H

#include "abi/hotspot_stacks.h"

/* Offsets in a JavaThread. */
struct hotspot_samples {
	__u64 allocated_bytes; /* without those in its present TLAB */
	__u64 tlab_start;
	__u64 tlab_top;
	__u64 tlab_end;
	__u64 tlab_desired_words;
	struct java_stack_offsets stack; /* zeros if its stacks cannot be unwound */
};

/* An EVENT_ALLOCATION. It may be cut off before `stack`. */
struct hotspot_sample {
	struct allocation_event allocation;
	struct stack_copy stack;
};

#endif
