/* Internal. Where the BPF programs find G1's own times and counts, and what they keep of them. */
#ifndef GCTRACE_BPF_ABI_HOTSPOT_G1_H
#define GCTRACE_BPF_ABI_HOTSPOT_G1_H

#include <linux/types.h>

/* Where the length of a young collection's phase comes from. */
enum g1_source {
	G1_FROM_MEMBERS, /* adjacent doubles in G1GCPhaseTimes, summed */
	G1_FROM_WORKERS, /* a WorkerDataArray, which is known by its title */
	G1_FROM_PARTS,	 /* the sum of the rows below it that have G1_ADDS_UP */
	G1_FROM_REST,	 /* the pause, less the top-level rows before it */
};

enum g1_row_flags {
	G1_ADDS_UP = 1,	   /* of a WorkerDataArray, the mean counts */
	G1_IN_SECONDS = 2, /* members are otherwise in milliseconds */
	G1_IF_FAILED = 4,  /* it keeps an earlier value unless the evacuation failed */
};

/* One line of -Xlog:gc+phases=debug. user/runtime/hotspot/g1_phases.c has the table. */
struct g1_row {
	__u64 data_at; /* set by the adapter: a WorkerDataArray's values */
	union {
		__u32 title; /* see g1_title_step() */
		struct {
			__u16 offset;
			__u16 count;
		} members;
	};
	__u8 number; /* in that table, for its name */
	__u8 level;
	__u8 source;
	__u8 flags;
};

#define MAX_G1_ROWS 72
#define MAX_G1_TITLE 48

/* Hashes a title, from 0 and a byte at a time, up to the "(ms)" that most of them end with. */
#define G1_TITLE_ENDS(byte) (!(byte) || (byte) == '(')
static inline __u32 g1_title_step(__u32 hash, char byte)
{
	return byte == ' ' ? hash : (hash ^ (__u8)byte) * 16777619U + 1;
}

/* A run of pointers to WorkerDataArrays in G1GCPhaseTimes. */
struct g1_arrays {
	__u16 offset;
	__u16 count;
};

#define G1_WORKERS_IN_A_READ 8

/* The progress through one array. A chain of BPF calls has too little stack to hold it. */
struct g1_workers {
	__u64 values[G1_WORKERS_IN_A_READ];
	__u64 next_at;
	__u64 longest_ns;
	__u64 sum_ns;
	__u32 left;
	__u32 count; /* of those that ran */
};

struct g1_phases {
	/* Written by user space. */
	__u64 times_at; /* where the policy points to G1GCPhaseTimes; 0 if they are not read */
	struct g1_arrays arrays;
	struct g1_arrays weak_arrays;
	__u16 title_offset;
	__u16 pause_offset;  /* 0 on JDK 8, which does not keep the pause's length, */
	__u8 counts_workers; /* nor mark the values of idle workers */
	__u8 row_count;
	__u8 rows_before_timer; /* the JVM's timer has the parts of the last of these */

	/* Written by the adapter. */
	__u64 times; /* the object in which the rows' arrays were found */
	__u32 max_workers;
	struct g1_workers workers;

	struct g1_row rows[MAX_G1_ROWS];
};

/* How a JDK says whether mixed collections are still to come. */
enum g1_state_form {
	G1_STATE_UNKNOWN,
	G1_STATE_CHOOSER, /* a pointer to the candidate regions */
	G1_STATE_FLAGS,	  /* two bools: young only, and the last young one before mixed ones */
	G1_STATE_PHASE,	  /* an enum */
};

/* The bytes of whole regions. */
struct g1_sets {
	__u64 old;
	__u64 humongous;
};

struct hotspot_g1 {
	/* Written by user space. */
	__u64 region_bytes;
	__u64 old_regions_at;
	__u64 humongous_regions_at;
	__u64 humongous_bytes_at; /* on JDK 8, whose count is of objects and not of regions */
	__u64 state_at;
	__u8 state_form;
	__u8 waste_percent;

	/* Written by the adapter. */
	__u8 young_type; /* of the latest collection in a pause: 0 for a plain young or a full one
			  */
	__u8 cycle_pauses;
	__u8 ran_out_of_room; /* since the cycle began, in any but a plain young collection */
	__u64 committed_bytes;
	struct g1_sets before; /* the work in a pause */
	struct g1_sets after;  /* a collection, and before the allocation that asked for it */
	__u64 marked_bytes;    /* the heap as the cycle began, less what it has freed; or 0 */
	__u64 cycle_live_bytes;

	struct g1_phases phases;
};

#endif
