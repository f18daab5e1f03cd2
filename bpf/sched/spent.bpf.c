#include "sched/spent.h"

/* Leaves room in 64 bits for a pause of hours. */
#define FRACTION_BITS 20

int spent_busy(const struct spent *spent, __u64 *busy_ns)
{
	if (!spent || !busy_ns)
		return 0;
	*busy_ns = 0;
	FOR_EACH_CAUSE (state)
		*busy_ns += spent->ns[state];
	return 0;
}

int spent_blend(struct spent *into, const struct spent *from, __u64 limit_ns)
{
	__u64 busy_ns = 0, read_ns = 0, added_ns = 0, fraction;

	spent_busy(from, &busy_ns);
	if (!into || !from || !busy_ns)
		return 0;
	/* Rounded up and applied to a running total, so that the parts add up to the limit. */
	fraction = ((least(limit_ns, busy_ns) << FRACTION_BITS) + busy_ns - 1) / busy_ns;
	FOR_EACH_CAUSE (state) {
		__u64 total_ns;

		read_ns += from->ns[state];
		total_ns = least(read_ns * fraction >> FRACTION_BITS, limit_ns);
		into->ns[state] += total_ns - added_ns;
		added_ns = total_ns;
	}
	return 0;
}
