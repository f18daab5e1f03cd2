/* Internal. What the module for Ruby and its adapter share. */
#ifndef GCTRACE_BPF_ABI_RUBY_H
#define GCTRACE_BPF_ABI_RUBY_H

#include <linux/types.h>

enum ruby_probe {
	RUBY_MARK_BEGIN,
	RUBY_MARK_END,
	RUBY_SWEEP_BEGIN,
	RUBY_SWEEP_END,
};

enum ruby_name {
	RUBY_MARK = 1,
	RUBY_SWEEP,
	/* The causes, in the order of their bits in GC.latest_gc_info. */
	RUBY_BY_NEWOBJ,
	RUBY_BY_MALLOC,
	RUBY_BY_METHOD,
	RUBY_BY_CAPI,
	RUBY_BY_STRESS,
	RUBY_NAME_END
};

#define RUBY_MAX_LOADS 4

/* The way to the collector's own state: from `root`, add each offset and load a pointer. */
struct ruby_objspace {
	__u64 root; /* 0 if the way is not known */
	__u32 load_count;
	__u32 offsets[RUBY_MAX_LOADS];
	__u32 count_offset;
	__u32 flags_offset;
};

/* The offsets in that state of the counters behind GC.stat, and the sizes that they count. */
struct ruby_heap {
	__u32 slot_bytes;	/* 0 if nothing here is known */
	__u32 slots_per_page;	/* at most */
	__u32 allocated_offset; /* total_allocated_objects */
	__u32 freed_offset;	/* total_freed_objects */
	__u32 final_offset;	/* heap_final_slots */
	__u32 marked_offset;	/* heap_marked_slots */
	__u32 pages_offset;	/* heap_allocated_pages */
};

/* The steps of one phase of a collection so far. */
struct ruby_steps {
	__u64 start_ns; /* UNKNOWN_NS unless there is just one */
	__u64 sum_ns;
};

struct ruby_state {
	struct ruby_objspace way;
	struct ruby_heap heap;
	__u32 collections; /* whether they are wanted */

	/* The VM lock is held at every probe. */
	__u32 marking; /* between a mark's two probes */
	__u64 objspace;
	__u64 gc_id; /* of the newest collection, or 0 */
	__u64 pause_count;
	__u64 since_ns; /* the probe before */
	struct ruby_steps mark;
	struct ruby_steps sweep;
};

#endif
