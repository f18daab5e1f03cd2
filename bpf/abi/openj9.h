/* Internal. What the OpenJ9 module and its adapter share. */
#ifndef GCTRACE_BPF_ABI_OPENJ9_H
#define GCTRACE_BPF_ABI_OPENJ9_H

#include "abi/maps.h"

/* A probe's argument: which of the collector's functions it is on. */
enum openj9_site {
	OPENJ9_STOP_REQUESTED,
	OPENJ9_STOPPED,
	OPENJ9_RELEASED,
	OPENJ9_COLLECT,
	OPENJ9_PERCOLATE,
	OPENJ9_SCAVENGE_START,
	OPENJ9_GLOBAL_START,
	OPENJ9_COLLECTION_END,
	OPENJ9_MARK_START,
	OPENJ9_SWEEP_START,
	OPENJ9_COMPACT_START,
	OPENJ9_PHASE_END,
	OPENJ9_KICKOFF,
	OPENJ9_ABORT,
	OPENJ9_CONCURRENT_WORK,
};

enum openj9_name {
	OPENJ9_NAME_SITE = 1, /* what starts there */
	OPENJ9_NAME_GC_CODE,
	OPENJ9_NAME_PERCOLATE_REASON,
	OPENJ9_NAME_ABORT_REASON,
	OPENJ9_NAME_CYCLE, /* enum openj9_cycle */
};

enum openj9_cycle {
	OPENJ9_CYCLE_FINAL_COLLECTION,
	OPENJ9_CYCLE_COMPLETED,
	OPENJ9_CYCLE_HALTED,
};

#define OPENJ9_NAME(kind, value) NAME(NAME_RUNTIME, (__u64)(kind) << 32 | (__u32)(value))

struct openj9_state {
	/* From the module: where MM_ConcurrentGC may keep its status, or 0. */
	__u64 status_offset;

	/* The adapter's own. An id of 0 is none. */
	__u64 status_at; /* 0 until a kickoff has confirmed the offset */
	__u64 status;
	__u64 last_id;
	__u64 collection_id;
	__u64 cycle_id;
	__u64 cause;	   /* of the collection that is about to start */
	__u64 percolation; /* the cause that a scavenge hands on */
};

#endif
