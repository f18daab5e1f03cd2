/* Internal. What the module for .NET and its adapter share. The layouts are .NET 8's to 10's. */
#ifndef GCTRACE_BPF_ABI_DOTNET_H
#define GCTRACE_BPF_ABI_DOTNET_H

#include "abi/why.h"

#include <stdbool.h>

enum dotnet_probe {
	DOTNET_IN_PROGRESS,    /* GCHeap::SetGCInProgress(bool), at both ends of a suspension */
	DOTNET_SUSPENDED,      /* the writer of the event GCSuspendEEEnd, be that on or off */
	DOTNET_COLLECTION_END, /* GCHeap::UpdatePostGCCounters() */
};

/* The runtime's enum gc_reason, as far as the adapter tells them apart. */
enum dotnet_reason {
	DOTNET_ALLOC_SMALL = 0,
	DOTNET_INDUCED = 1,
	DOTNET_ALLOC_LARGE = 4,
	DOTNET_OUT_OF_SPACE_SOH = 5,
	DOTNET_OUT_OF_SPACE_LOH = 6,
	DOTNET_INDUCED_NOT_FORCED = 7,
	DOTNET_INDUCED_COMPACTING = 10,
	DOTNET_INDUCED_AGGRESSIVE = 17,
	DOTNET_REASON_COUNT
};

/* The same for ThreadSuspend::SUSPEND_REASON. */
enum dotnet_suspend_reason {
	DOTNET_SUSPEND_FOR_GC = 1,
	DOTNET_SUSPEND_FOR_GC_PREP = 6,
	DOTNET_SUSPEND_REASON_COUNT = 9
};

enum dotnet_generation {
	DOTNET_GEN0,
	DOTNET_GEN1,
	DOTNET_GEN2,
	DOTNET_LARGE_OBJECTS,
	DOTNET_PINNED_OBJECTS,
	DOTNET_GENERATION_COUNT
};

enum dotnet_name {
	DOTNET_GC_PAUSE = 1, /* until its end shows which of the next it is */
	DOTNET_GENERATION_PAUSES,
	DOTNET_BACKGROUND_START = DOTNET_GENERATION_PAUSES + DOTNET_GEN2 + 1,
	DOTNET_BACKGROUND_FINAL_MARK,

	/* Pauses that are not for GC. */
	DOTNET_SUSPENSION, /* whose reason is not known */
	DOTNET_HEAP_COUNT_CHANGE,
	DOTNET_LATE_RESTART, /* the rest of a GC's suspension, which the runtime does not count */
	DOTNET_SUSPEND_REASONS,

	DOTNET_REASONS = DOTNET_SUSPEND_REASONS + DOTNET_SUSPEND_REASON_COUNT,
};

#define DOTNET_MAX_HEAPS 1024

/* The start of gc_heap::settings: the collection that is under way, or the latest. */
struct dotnet_settings {
	__u64 index;
	__u32 generation;
	__u32 unused_1[4];
	__u32 concurrent;
	__u32 unused_2[7];
	__u32 reason;
};

struct dotnet_generation_sizes {
	__u64 size_before;
	__u64 free_before; /* the runtime calls it fragmentation */
	__u64 size_after;
	__u64 free_after;
};

/* The runtime's last_recorded_gc_info, from which GC.GetGCMemoryInfo() answers. */
struct dotnet_gc_info {
	__u64 index;
	__u64 unused[7];
	struct dotnet_generation_sizes generations[DOTNET_GENERATION_COUNT];
	__u64 heap_bytes;
	__u64 free_bytes;
	__u32 memory_load;
	__u8 generation;
	__u8 compacted;
	__u8 concurrent;
};

/* Addresses of the variables of the collector that is in use. */
struct dotnet_variables {
	__u64 in_progress_at;	   /* 32 bits, set during any suspension */
	__u64 settings_at;	   /* a struct dotnet_settings */
	__u64 paused_us_at;	   /* GC.GetTotalPauseDuration() */
	__u64 limit_at;		   /* the heap's hard limit in bytes, or 0 */
	__u64 heap_count_at;	   /* 32 bits. Only server GC has it */
	__u64 young_info_at;	   /* a struct dotnet_gc_info, of the latest gen0 or gen1 */
	__u64 full_info_at;	   /* of the latest blocking gen2 */
	__u64 background_infos_at; /* two, which background collections use in turn */
	__u64 suspend_reason_at;   /* 32 bits; 0 if it has not been found */
};

/* What the variables held when the open pause began. */
struct dotnet_pause_begin {
	bool was_seen; /* else it came before the attach, and the rest is not known */
	bool in_background;
	__u32 heap_count;
	__u64 paused_us;
	__u64 young_index; /* only during a background collection */
	char thread[THREAD_NAME_SIZE];
};

struct dotnet_state {
	struct dotnet_variables variables;
	__u32 collections; /* whether they are wanted */

	/* Suspensions take turns under one lock of the runtime, and collections under another. */
	struct dotnet_pause_begin begin;
	__u64 work_since_ns;	    /* the start of the pause's next blocking collection, or 0 */
	__u64 ended_index;	    /* of the collection that ended last */
	struct dotnet_gc_info info; /* too large for the stack */
};

static inline bool dotnet_settings_are_sane(const struct dotnet_settings *settings)
{
	return settings->generation <= DOTNET_GEN2 && settings->concurrent <= 1 &&
	       settings->reason < DOTNET_REASON_COUNT;
}

/* What a pause is called until its end. A background collection's second is "preparation". */
static inline __u64 dotnet_open_pause_name(__u32 suspend_reason, bool in_background)
{
	if (suspend_reason == DOTNET_SUSPEND_FOR_GC ||
	    (suspend_reason == DOTNET_SUSPEND_FOR_GC_PREP && in_background))
		return DOTNET_GC_PAUSE;
	return suspend_reason < DOTNET_SUSPEND_REASON_COUNT
		       ? DOTNET_SUSPEND_REASONS + suspend_reason
		       : DOTNET_SUSPENSION;
}

#endif
