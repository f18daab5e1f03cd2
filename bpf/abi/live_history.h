/*
 * Internal. The live set over time, in a fixed space: each ring has the latest values that are at
 * least some time apart. The first takes every value, and the last spans a day and a half.
 */
#ifndef GCTRACE_BPF_ABI_LIVE_HISTORY_H
#define GCTRACE_BPF_ABI_LIVE_HISTORY_H

#include <linux/types.h>

#define LIVE_RINGS 7
#define LIVE_RING_POINTS 16
/* Of the second ring. Each later one has eight times that of the ring before. */
#define LIVE_FIRST_SPACING_NS 250000000ULL

struct live_sample {
	__u64 time_ns; /* 0 if the place is unused */
	__u64 bytes;
};

struct live_ring {
	__u64 count;
	__u64 next_ns; /* it takes no value before then */
	struct live_sample samples[LIVE_RING_POINTS];
};

struct live_history {
	struct live_ring rings[LIVE_RINGS];
};

static inline void live_history_add(struct live_history *history, __u64 time_ns, __u64 bytes)
{
	__u64 spacing_ns = 0;

	for (__u32 i = 0; i < LIVE_RINGS && time_ns >= history->rings[i].next_ns; i++) {
		struct live_ring *ring = &history->rings[i];

		ring->samples[ring->count++ % LIVE_RING_POINTS] =
			(struct live_sample){ time_ns, bytes };
		ring->next_ns = spacing_ns ? time_ns + spacing_ns : 0;
		spacing_ns = spacing_ns ? spacing_ns * 8 : LIVE_FIRST_SPACING_NS;
	}
}

#endif
