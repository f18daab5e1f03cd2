#include "diagnose/cost.h"

#include <glib.h>

struct cost cost_sum(struct cost a, struct cost b)
{
	return (struct cost){ a.ns + b.ns, a.count + b.count, MAX(a.longest_ns, b.longest_ns) };
}

struct cost cost_greater(struct cost a, struct cost b)
{
	return (struct cost){ MAX(a.ns, b.ns), MAX(a.count, b.count),
			      MAX(a.longest_ns, b.longest_ns) };
}

struct cost cost_times(struct cost cost, double factor)
{
	if (factor >= 1)
		return cost;
	factor = MAX(factor, 0);
	return (struct cost){ (uint64_t)((double)cost.ns * factor), cost.count,
			      (uint64_t)((double)cost.longest_ns * factor) };
}

struct cost cost_within(struct cost cost, uint64_t limit_ns)
{
	return cost.ns <= limit_ns ? cost : cost_times(cost, ratio(limit_ns, cost.ns));
}
