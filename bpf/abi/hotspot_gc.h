/*
 * Internal. The addresses and offsets at which the BPF programs find a JVM's own record of a
 * collection, which the module works out at the attach; and their state from one probe to the next.
 */
#ifndef GCTRACE_BPF_ABI_HOTSPOT_GC_H
#define GCTRACE_BPF_ABI_HOTSPOT_GC_H

#include "abi/events.h"
#include "abi/hotspot_g1.h"
#include "abi/hotspot_shenandoah.h"
#include "abi/hotspot_z.h"

/* Further kinds for HOTSPOT_NAME(). */
enum hotspot_gc_name {
	GC_NAME_CAUSE = 0x40, /* a GCCause::Cause */
	GC_NAME_G1_ROW,	      /* a g1_row's number */
	GC_NAME_STALL,	      /* an enum hotspot_stall */
	/* The address of a phase's name, and the generation that ZGC's log puts before it. */
	GC_NAME_PHASE,
	GC_NAME_MINOR_PHASE,
	GC_NAME_YOUNG_PHASE,
	GC_NAME_OLD_PHASE,
};

/*
 * The JVM's counter of GC ids has no lock, so a G1 cycle and a collection that begins at the same
 * moment can take the same id. This bit keeps them apart: it is set in the id of a collection that
 * runs inside one pause, and the module clears it.
 */
#define GC_ID_IN_PAUSE (1ULL << 32)

/* What a probe on the evacuation is given. */
enum evacuation_record {
	RECORD_G1_INFO,
	RECORD_G1_FAILURE,
};

enum hotspot_stall {
	STALL_ALLOCATION_FAILURE,
	STALL_JNI_CRITICAL,
	STALL_PACING,
	HOTSPOT_STALL_COUNT
};

/* What a probe around a thread's wait is given. */
enum wait_site {
	SITE_JNI_CRITICAL_BEGINS,
	SITE_JNI_CRITICAL_ENTRY_WAITS, /* the same, for a thread that wants to enter a region */
	SITE_JNI_CRITICAL_IS_LEFT,     /* while a collection waits for that */
	SITE_JNI_CRITICAL_MAY_BEGIN,
	SITE_JNI_CRITICAL_IS_AWAITED,
	SITE_PACING_BEGINS,
	SITE_FAILURE_BEGINS,
	SITE_FAILURE_MAY_BEGIN, /* if the third argument says so */
	SITE_FAILURE_UNTIMED,	/* its end has no probe */
	SITE_WAIT_ENDS,
};

/* The parts that are switched off, each alone, when the JVM's values make no sense. */
enum gc_part {
	GC_PART_COLLECTIONS,
	GC_PART_PHASES,
	GC_PART_EVACUATION,
	GC_PART_YOUNG_PHASES,
	GC_PART_POOLS,
	GC_PART_STALLS,
	GC_PART_LIVE_SET,
	GC_PART_COUNT
};

/* An EVENT_ADAPTER, sent as a part is switched off. No other of a JVM's is this short. */
struct part_disabled_event {
	struct event_header header;
	__u64 part;
};

enum tracer_style {
	TRACER_PAUSE,	   /* runs inside one pause, which is its timer's only top-level phase */
	TRACER_G1_YOUNG,   /* the same, and may be mixed */
	TRACER_CYCLE,	   /* runs on a thread of its own */
	TRACER_CMS,	   /* the same, and reports the heap in its first pause */
	TRACER_SHENANDOAH, /* a cycle that may be degenerated or full */
	TRACER_HEAP_LAST,  /* a cycle that reports the heap after its end */
};

#define MAX_TRACERS 4

/* A subclass of GCTracer. */
struct hotspot_tracer {
	__u64 vtable;
	__u64 id_at;	 /* of a cycle: where the id of the one in progress is */
	__u64 driver_at; /* in its place, if the thread that has it may not exist yet */
	__u64 stat_at;	 /* where its memory manager points to the latest GCStatInfo, or 0 */
	__u8 index;	 /* its own, in `tracers` */
	__u8 kind;	 /* enum gctrace_kind */
	__u16 style;
	__u32 tid; /* set by the adapter: the thread that began the latest cycle */
};

/* Offsets that a JVM does not publish. */
struct gc_offsets {
	__u16 tracer_id; /* JDK 8 only; later the thread has the id */
	__u16 tracer_cause;
	__u16 tracer_start;
	__u16 tracer_g1_type;
	__u16 g1_mixed; /* two values of that type */
	__u16 g1_starts_marking;
	__u16 phase_name;
	__u16 operation_words; /* in a VM_CollectForAllocation */
	__u16 manager_last_stat;
};

/* For the sum of what each Java thread has allocated. */
struct thread_counters {
	__u64 list_at; /* 0 if that sum is not taken */
	__u64 exited_bytes_at;
	__u16 length_offset;
	__u16 threads_offset;
	__u16 bytes_offset;
};

#define MAX_ALLOCATION_OPERATIONS 4
#define HUMONGOUS_SLOTS 64
/* Of GCCause::Cause, in every version. */
#define CAUSE_SYSTEM_GC 0
#define MAX_CAUSES 64

struct hotspot_triggers {
	/* Written by user space. */
	__u64 operations[MAX_ALLOCATION_OPERATIONS]; /* their vtables */
	__u32 humongous_cause;			     /* 0 if such allocations have no probe */
	__u64 requested_causes; /* a bit for each cause that a thread asks for, and no allocation */

	/* Written by the adapter: a thread's id and its latest humongous size, by that id. */
	__u64 humongous[HUMONGOUS_SLOTS];
	char gc_caller[THREAD_NAME_SIZE]; /* the latest thread that called System.gc() */
};

/* What the adapter has left to do when the work in a pause is over. */
enum unsettled {
	SETTLED,
	UNSETTLED_COLLECTION,
	UNSETTLED_G1_CYCLE,
};

struct hotspot_gc {
	/* Written by user space. */
	struct hotspot_tracer tracers[MAX_TRACERS];
	struct gc_offsets offsets;
	__u16 thread_id_offset;
	__u16 array_data_offset;
	__u8 logs_abandoned_young;
	__u8 heap_is_from_pools;
	__u8 pool_numbers[GCTRACE_POOL_COUNT]; /* in a GCStatInfo, counted from 1; or 0 */
	__u64 vm_thread_at;
	__u64 first_tick_at; /* the reading of its clock that its timers count from; or 0 */
	__u64 heap_max_bytes;
	struct thread_counters counters;
	struct hotspot_triggers triggers;
	struct hotspot_g1 g1;
	struct hotspot_shenandoah shenandoah;
	struct hotspot_z z;

	/* Written by the adapter. */
	__u8 broken[GC_PART_COUNT];
	__u8 paused_id_known;
	__u32 paused_id; /* of the latest collection that began in a pause */
	__u32 ended_cycle_id;
	__u8 ended_cycle_id_known;
	__u8 unsettled;
	__u8 pools_are_pending;
	__u8 ended_tracer; /* these three are of the latest collection that ended in a pause */
	__u8 ended_id_known;
	__u32 ended_id;
	__u8 next_failure;	 /* of the next that will */
	__u8 is_sweeping;	 /* CMS is freeing memory while the program runs */
	__u64 promoted_in_cycle; /* since CMS's latest began, until it had swept */
	__u64 cycle_stat_at;	 /* the `stat_at` of CMS's cycles, once one has begun */
	__u64 baseline_bytes;	 /* what allocation is counted from, */
	__u64 baseline_ns;	 /* and since when; 0 if there is no such figure */
};

#endif
