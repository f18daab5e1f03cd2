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

/* The memory limit of a program that has set none. */
#define GO_NO_LIMIT 0x7fffffffffffffffULL

/* The runtime's work.heap0, heap1 and heap2: the A->B->C of GODEBUG=gctrace=1, in bytes. */
struct go_cycle_sizes {
	__u64 at_start;
	__u64 at_mark_end;
	__u64 marked;
};

/* Addresses of the runtime's variables. All are 0 if they are not known. */
struct go_heap {
	__u64 sizes_at;	 /* a struct go_cycle_sizes */
	__u64 marked_at; /* the pacer's own copy of `marked` */
	__u64 limit_at;	 /* 0 before Go 1.19 */
};

struct go_state {
	__u32 collections;   /* whether they are wanted */
	__u32 passes_reason; /* to the stop */
	__u32 passes_times;  /* of the stop, to the start */
	__u32 marked_offset; /* of heapMarked in the pacer's state, gcController */
	struct go_heap heap;
	__u64 first_limit_bytes; /* for the `attach` record, or 0 */

	/* Only the goroutine that holds the world's semaphore comes by the probes. */
	__u32 cycle_ends; /* with this pause */
	__u64 gc_id;	  /* of the newest cycle, or 0 */
	__u64 marking_since_ns;
	__u64 marked_bytes; /* by the cycle before, or 0 */
};

#endif
