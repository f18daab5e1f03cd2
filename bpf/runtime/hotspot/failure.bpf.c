/* Collections of Serial, Parallel and CMS that ran out of room. G1's are in its evacuation. */
#include "runtime/hotspot/gc_parts.h"

/*
 * The argument is an enum gctrace_failure. As in the log, a concurrent mode failure belongs to the
 * full collection that takes the cycle's place.
 */
SEC("uprobe")
int hotspot_gc_failure(struct pt_regs *ctx)
{
	struct target_slot *target = gc_target(ctx, GC_PART_COLLECTIONS);

	if (target)
		gc_of(target)->next_failure = uprobe_argument(ctx);
	return 0;
}
