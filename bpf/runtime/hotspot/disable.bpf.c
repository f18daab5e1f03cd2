/* Switches off one part of the collections' probes, and has user space say so. */
#include "runtime/hotspot/gc_parts.h"

GLOBAL(gc_part_disable, struct target_slot *target, __u64 part)
{
	struct part_disabled_event event = { .part = part };

	barrier_var(part);
	if (!target || part >= GC_PART_COUNT)
		return 0;
	gc_of(target)->broken[part] = true;
	event_send(target, EVENT_ADAPTER, &event, sizeof(event));
	return lose(target, LOSS_BAD_VALUE);
}
