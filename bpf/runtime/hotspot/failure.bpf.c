/* Collections of Serial, Parallel and CMS that ran out of room. G1's are in its evacuation. */
#include "runtime/hotspot/gc_parts.h"

/* The argument is an enum gctrace_failure. */
SEC("uprobe")
int hotspot_gc_failure(struct pt_regs *ctx)
{
	struct target_slot *target = gc_target(ctx, GC_PART_COLLECTIONS);
	struct open_collection *collection;

	if (!target)
		return 0;
	/* As in the log, this one belongs to the full collection that takes the cycle's place. */
	if (uprobe_argument(ctx) == GCTRACE_FAILURE_CONCURRENT_MODE) {
		gc_of(target)->next_failure = GCTRACE_FAILURE_CONCURRENT_MODE;
		return 0;
	}
	collection = gc_in_pause(target);
	if (collection)
		collection->event.failure = uprobe_argument(ctx);
	return 0;
}
