/* Internal. The forms in which ZGC's functions pass what the BPF programs read. */
#ifndef GCTRACE_BPF_ABI_HOTSPOT_Z_H
#define GCTRACE_BPF_ABI_HOTSPOT_Z_H

#include <linux/types.h>

/* What a probe on the evacuation or the live set is given. */
enum z_record {
	RECORD_Z_BYTES,
	RECORD_Z_GROUPS,
	RECORD_Z_COUNTED_GROUPS,
	RECORD_Z_AGED_GROUPS,
};

/* Which arguments of a ZGC stall are its start and end. */
enum stall_record {
	STALL_TIMES_FIRST,
	STALL_TIMER_FIRST,
};

/* Written by the adapter: the latest young marking of a major collection. */
struct hotspot_z {
	__u64 major_id;
	__u64 young_statistics; /* the young generation's ZStatHeap; 0 before the first */
	__u64 young_live_bytes;
};

#endif
