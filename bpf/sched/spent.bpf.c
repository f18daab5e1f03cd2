#include "sched/spent.h"

/* Leaves room in 64 bits for a pause of hours. */
#define FRACTION_BITS 20

int spent_blend(struct spent *into, const struct spent *from, __u64 limit_ns)
{
	__u64 busy_ns = from ? spent_busy_ns(from) : 0, read_ns = 0, added_ns = 0, fraction;

	if (!into || !from || !busy_ns)
		return 0;
	if (busy_ns <= limit_ns) {
		FOR_EACH_CAUSE (state)
			into->ns[state] += from->ns[state];
		return 0;
	}
	/* Rounded up and applied to a running total, so that the parts add up to the limit. */
	fraction = ((limit_ns << FRACTION_BITS) + busy_ns - 1) / busy_ns;
	FOR_EACH_CAUSE (state) {
		__u64 total_ns;

		read_ns += from->ns[state];
		total_ns = least(read_ns * fraction >> FRACTION_BITS, limit_ns);
		into->ns[state] += total_ns - added_ns;
		added_ns = total_ns;
	}
	return 0;
}
