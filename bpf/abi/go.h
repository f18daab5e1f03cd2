/* Internal. What the module for Go and its adapter share. */
#ifndef GCTRACE_BPF_ABI_GO_H
#define GCTRACE_BPF_ABI_GO_H

#include <linux/types.h>

/* The first are the runtime's own reasons to stop the world. */
enum go_name {
	GO_MARK_TERMINATION = 1,
	GO_SWEEP_TERMINATION,
	GO_READ_MEM_STATS = 7,
	GO_LAST_REASON = 11,
	GO_OTHER_REASON,
	GO_CONCURRENT_MARK,
	GO_MARK_ASSIST,
};

/* Any other probe is the first thing done in a stopped world, and has the reason's number. */
enum go_probe {
	GO_STOP = 0x100,
	GO_START,
	GO_CYCLE_ENDS,
};

struct go_state {
	__u32 collections;   /* whether they are wanted */
	__u32 passes_reason; /* to the stop */
	__u32 passes_times;  /* of the stop, to the start */
	__u32 marked_offset; /* of heapMarked in the pacer's state, gcController */

	/* Only the goroutine that holds the world's semaphore comes by the probes. */
	__u32 cycle_ends; /* with this pause */
	__u64 gc_id;	  /* of the newest cycle, or 0 */
	__u64 marking_since_ns;
	__u64 marked_bytes; /* by the cycle before, or 0 */
};

#endif
