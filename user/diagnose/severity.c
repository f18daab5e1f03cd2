#include "diagnose/severity.h"

/* A program that stands still for longer than it runs cannot keep up with its load. */
#define FAILING_SHARE 0.5
/* Shares of shorter totals than these say more about a short trace than about the program. */
#define LEAST_FAILING_NS NS_PER_S
#define LEAST_FELT_NS (100 * NS_PER_MS)
#define LEAST_NOTED_NS (50 * NS_PER_MS)

enum severity severity_for(struct cost cost, uint64_t traced_ns, double felt_share)
{
	double share = ratio(cost.ns, traced_ns);
	/* Where they are not counted, a total above twice the longest takes three. */
	bool recurs = cost.count ? cost.count >= RECURRING : cost.ns / 2 > cost.longest_ns;

	if (cost.longest_ns >= FAILING_ONCE_NS ||
	    (share >= FAILING_SHARE && cost.ns >= LEAST_FAILING_NS))
		return SEVERITY_CRITICAL;
	if (cost.longest_ns >= FELT_ONCE_NS ||
	    (share >= felt_share && cost.ns >= LEAST_FELT_NS && recurs))
		return SEVERITY_WARNING;
	/* A third of the way to a warning is worth knowing of. */
	if (cost.longest_ns >= FELT_ONCE_NS / 3 ||
	    (share >= felt_share / 3 && cost.ns >= LEAST_NOTED_NS))
		return SEVERITY_INFO;
	return SEVERITY_NONE;
}
