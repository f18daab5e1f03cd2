/* Internal. Where the BPF programs find Shenandoah's collection set. */
#ifndef GCTRACE_BPF_ABI_HOTSPOT_SHENANDOAH_H
#define GCTRACE_BPF_ABI_HOTSPOT_SHENANDOAH_H

#include <linux/types.h>

/* What a probe on the evacuation is given. */
enum shenandoah_record {
	RECORD_SHENANDOAH_INFO,
	RECORD_SHENANDOAH_CHOOSES,
	RECORD_SHENANDOAH_EVACUATES,
};

struct hotspot_shenandoah {
	/* Written by user space. */
	__u64 region_bytes;
	__u16 cset_garbage; /* offsets in a ShenandoahCollectionSet */
	__u16 cset_used;
	__u16 cset_count;

	/* Written by the adapter. */
	__u64 cset; /* from its choice until it has been read */
};

#endif
