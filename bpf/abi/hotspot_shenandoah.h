/* Internal. Where the BPF programs find Shenandoah's collection set and its regions. */
#ifndef GCTRACE_BPF_ABI_HOTSPOT_SHENANDOAH_H
#define GCTRACE_BPF_ABI_HOTSPOT_SHENANDOAH_H

#include <linux/types.h>

/* What a probe on the evacuation is given. user/runtime/hotspot/shenandoah.c has the functions. */
enum shenandoah_record {
	/* The JVM's own record for JFR. */
	RECORD_SHENANDOAH_STRUCT,
	RECORD_SHENANDOAH_ARGUMENTS,
	RECORD_SHENANDOAH_EVACUATION_PART,
	RECORD_SHENANDOAH_PROMOTION_PART,
	/* Where it makes none. */
	RECORD_SHENANDOAH_CHOOSES,
	RECORD_SHENANDOAH_RECYCLES,
};

/* What a probe for the live set is on. */
enum shenandoah_live_site {
	SITE_SHENANDOAH_CYCLE_BEGINS,
	SITE_SHENANDOAH_DEGENERATION_BEGINS,
	SITE_SHENANDOAH_REQUESTS_OPERATION,
};

/* What the collection in progress marks, until its result has been read. */
enum shenandoah_marking {
	MARKING_NONE, /* nothing that leads to a live set */
	MARKING_WHOLE_HEAP,
	MARKING_WHOLE_HEAP_IN_PAUSE,
	MARKING_BOOTSTRAP, /* the young generation, and from there the roots of an old marking */
	MARKING_OLD,
};

/* Offsets in a ShenandoahCollectionSet. The last three are of live bytes, in generational mode. */
struct shenandoah_cset_offsets {
	__u16 garbage;
	__u16 used;
	__u16 count;
	__u16 young;
	__u16 promoted; /* a part of the young */
	__u16 old;
};

/* How much of each ShenandoahHeapRegion is read. It must be a power of two. */
#define SHENANDOAH_REGION_WORDS 16
/* Those of a 32 TB heap. Shenandoah aims for about 2,048. */
#define MAX_SHENANDOAH_REGIONS (1 << 20)

/* The ShenandoahHeapRegions, which lie side by side. */
struct shenandoah_regions {
	__u64 first;
	__u32 count;
	__u32 stride_bytes;
	/* Which word of one holds each field. */
	__u8 bottom_word;
	__u8 top_word;
	__u8 state_word;
	__u8 live_word;
	/* Values of the state. */
	__u8 in_cset;
	__u8 pinned_in_cset;
	__u8 trash;
	__u32 humongous_states; /* a bit for each */
};

/* In a JVM without generations, all are 0. */
struct shenandoah_generations {
	__u64 global_vtable;
	__u64 old_vtable;
	__u64 affiliations_at; /* a ShenandoahAffiliation of one byte for each region */
};

struct hotspot_shenandoah {
	/* Written by user space. */
	__u64 region_bytes;
	struct shenandoah_cset_offsets cset_offsets;
	struct shenandoah_regions regions;
	struct shenandoah_generations generations;
	__u64 final_mark_vtable; /* of the VM operation */

	/* Written by the adapter. */
	__u64 cset;    /* from its choice until it has been read */
	__u64 marking; /* enum shenandoah_marking */
	/* From the end of a bootstrap cycle's marking to that of the old one. */
	__u64 bootstrap_live_bytes; /* 0 if it is not known */
	__u64 bootstrap_old_humongous_bytes;
};

#endif
