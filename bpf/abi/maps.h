/*
 * Internal. The keys and values of the kernel maps that both bpf/ and user/ read.
 *
 * Every hash map's key that is a struct begins with a 32-bit target id. That is how the loader
 * finds and removes a dropped target's entries, an adapter's own maps included.
 */
#ifndef GCTRACE_BPF_ABI_MAPS_H
#define GCTRACE_BPF_ABI_MAPS_H

#include "abi/delays.h"
#include "abi/figures.h"
#include "abi/live_history.h"
#include "abi/losses.h"
#include "abi/sampler.h"
#include "abi/why.h"

#include <gctrace/constants.h>
#include <linux/types.h>

/* A target id is a generation above a slot. A cookie is a probe's own argument above the id. */
#define TARGET_SLOT_BITS 10
#define TARGET_SLOT(id) ((id) & ((1U << TARGET_SLOT_BITS) - 1))
#define COOKIE(id, argument) ((__u64)(argument) << 32 | (id))

/*
 * A name travels as 64 bits, and is put into words in user space. The top byte says by whom.
 * 0 is no name.
 */
enum name_space {
	NAME_RUNTIME,  /* the runtime's module: an address in its image, say */
	NAME_INTERNED, /* the `names` map */
	NAME_KIND,     /* enum gctrace_kind */
	NAME_STATUS,   /* enum gctrace_status */
	NAME_JIT,      /* role << 32 | result */
};

#define NAME_VALUE_BITS 56
#define NAME_VALUE(name) ((name) & ((1ULL << NAME_VALUE_BITS) - 1))
#define NAME(space, value) ((__u64)(space) << NAME_VALUE_BITS | NAME_VALUE((__u64)(value)))
#define NAME_TEXT_SIZE 128

struct name_key {
	__u32 target;
	__u32 zero;
	__u64 name;
};

struct name_text {
	__u64 words[NAME_TEXT_SIZE / 8]; /* the bytes, padded with NULs */
};

#define MAIN_PAUSE_SIZE 160
#define ADAPTER_STATE_SIZE 3072

/* A value of the `targets` array, which user space maps into its own memory. */
struct target_slot {
	/* Written by user space. */
	__u32 id;
	__u32 live; /* set once all links are, cleared before they go */
	__u32 send_events;
	__u32 histogram_quota;
	__u32 name_quota;
	__u32 open_quota;
	__u64 ring_share_bytes; /* see ring_has_room() */
	__u64 ring_pool_bytes;
	__u64 drained_bytes;
	__u64 exec_id; /* of the process, as it was at the attach */
	__u64 slower_than_ns;
	__u64 live_since_ns;
	__u32 why_owner;      /* the target that tracks this process's threads, or 0 */
	__u32 clocks_are_own; /* and not those of another runtime in the process */
	struct pause_clocks clocks;
	struct runtime_waits runtime_waits;
	__u64 earlier_begin_ns;	 /* of a pause that was open just before the attach, */
	__u64 earlier_operation; /* and its name */

	/* Written by the core. */
	__u64 hits;
	__u64 queued_bytes;
	__u32 histograms_used;
	__u32 names_used;
	__u32 open_used; /* pauses and collections */
	__u32 status;
	__u64 status_since_ns;
	__u64 lost[LOSS_COUNT];
	struct figures figures; /* of all collections: see abi/figures.h */
	struct pool_uses pools; /* of the latest collection that had any */
	__u32 counts_used;
	__u32 named_counts_used;
	__u32 stalled_counts_used;
	__u32 newest_watch;
	__u32 main_pause_is_open;
	__u64 main_pause[MAIN_PAUSE_SIZE / 8]; /* see bpf/core/pause.h */
	__u64 main_pause_ended_ns;	       /* when the latest did */
	__u64 partial_begin_ns; /* of a counted pause that began before the attach, or 0 */
	struct explanation why; /* of all pauses together */
	struct longest_parts longest;
	__u32 open_stalls_used;
	__u32 stall_sums_used;
	__u64 summed_stalls;
	__u64 stall_confirmed_ns;
	__u32 has_lower_bounds; /* among its stalls */
	__u32 counting_stall;	/* a lock on `stalled` */
	struct elapsed stalled;
	__u64 heap_after_ns; /* the end of the collection that gave `figures` its heap_after */
	struct sampler sampler;

	/* How the process ended. */
	__u32 exit_status; /* as from wait() */
	__u32 oom_killed;
	__u64 died_ns; /* when its threads began to exit, or 0 */
	/* The CPU time of its threads that have exited: since the attach, and before it. */
	__u64 exited_cpu_ns;
	__u64 exited_earlier_cpu_ns;

	/* The adapter's own: offsets from the runtime's module, and any state. */
	__u64 adapter[ADAPTER_STATE_SIZE / 8];

	/* Written by the core and the scheduler hooks, far less often than the rest. */
	struct live_history live_history;
	struct process_delay delays[GCTRACE_PROCESS_DELAY_COUNT]; /* only in a `why_owner` */
};

/* Whether --summary and --slower-than let something of this length leave the kernel. */
static inline int event_wanted(const struct target_slot *target, __u64 duration_ns)
{
	return target->send_events && duration_ns >= target->slower_than_ns;
}

/* A value of `traced_processes`: the ids of a process's targets, some of which may have gone. */
#define MAX_TARGETS_IN_A_PROCESS 8

struct traced_process {
	__u32 targets[MAX_TARGETS_IN_A_PROCESS];
};

enum histogram_kind {
	HISTOGRAM_PAUSE = 1,
	HISTOGRAM_TTSP,
	HISTOGRAM_COLLECTION,
	HISTOGRAM_PHASE,
	HISTOGRAM_STALL,
	HISTOGRAM_STATUS,
	HISTOGRAM_COMPILE,
	HISTOGRAM_KIND_END
};

/* A histogram is stored in chunks, since most use only a few powers of two. */
#define CHUNK_BUCKETS 64U

struct histogram_key {
	__u32 target;
	__u32 kind;
	__u64 label; /* a name */
	__u32 chunk;
	__u16 level; /* of a phase */
	__u16 concurrent;
	__u32 parent; /* the path of the phase that it is part of, or 0 */
	__u32 zero;
};

/* A number that stands for the names of a phase and of all that it is part of. Never 0. */
static inline __u32 phase_path(__u32 parent, __u64 name)
{
	const __u64 odd = 0x9e3779b97f4a7c15ULL;
	__u64 mixed = ((parent + 1ULL) * odd ^ name) * odd;

	return (__u32)((mixed ^ mixed >> 32) * odd >> 32) | 1;
}

/* A maximum is the largest of so many words: see raise_maximum() in core/compat.h. */
#define MAXIMUM_WORDS 4

struct histogram_chunk {
	__u64 sum_ns;
	__u64 max_ns[MAXIMUM_WORDS];
	__u64 buckets[CHUNK_BUCKETS];
};

/* The tables of a summary whose rows are counts. */
enum count_table {
	COUNT_COLLECTIONS,   /* by kind and cause */
	COUNT_FAILURES,	     /* by enum gctrace_failure, in place of the kind */
	COUNT_REQUESTERS,    /* by operation and thread */
	COUNT_HUMONGOUS,     /* the humongous allocations that asked for a collection, by thread */
	COUNT_GC_REQUESTERS, /* collections that a thread asked for, by cause and thread */
	COUNT_STALLED,	     /* stalls, by kind and thread */
	COUNT_CRITICAL, /* entries to JNI critical regions while a collection was due, by thread */
	COUNT_TABLES
};

/*
 * Rows for one target, and how many of those may name a thread. Every thread of a program may
 * stall, so those rows have a share of their own.
 */
#define MAX_COUNTS 288
#define MAX_NAMED_COUNTS 128
#define MAX_STALLED_COUNTS 32

struct count_key {
	__u32 target;
	__u16 table;
	__u16 kind;
	__u64 label;		       /* a name: the cause, the operation or the kind of stall */
	char thread[THREAD_NAME_SIZE]; /* empty for the threads that there was no room for */
};

struct count {
	__u64 count;
	__u64 sum; /* of the durations, or of the sizes of allocations */
};

#endif
