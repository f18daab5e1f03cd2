/* Internal. The wall time during which at least one thread was held up. */
#ifndef GCTRACE_BPF_ABI_ELAPSED_H
#define GCTRACE_BPF_ABI_ELAPSED_H

#include <linux/types.h>

struct elapsed {
	__u64 total_ns;
	/* The latest stretch that is counted, and the end of the one before it. */
	__u64 from_ns;
	__u64 to_ns;
	__u64 earlier_to_ns;
};

/*
 * Adds what is not counted yet of a stretch that has just ended. Only the latest stretch is
 * remembered, so the total may be too low, but never too high.
 */
static inline void elapsed_add(struct elapsed *elapsed, __u64 from_ns, __u64 to_ns)
{
	if (from_ns > elapsed->to_ns) {
		elapsed->earlier_to_ns = elapsed->to_ns;
		elapsed->from_ns = elapsed->to_ns = from_ns;
	}
	if (from_ns < elapsed->earlier_to_ns)
		from_ns = elapsed->earlier_to_ns;
	if (from_ns < elapsed->from_ns && to_ns >= elapsed->from_ns) {
		elapsed->total_ns += elapsed->from_ns - from_ns;
		elapsed->from_ns = from_ns;
	}
	if (to_ns > elapsed->to_ns) {
		elapsed->total_ns += to_ns - elapsed->to_ns;
		elapsed->to_ns = to_ns;
	}
}

#endif
