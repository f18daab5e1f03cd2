#include "model/unseen.h"

#include <string.h>

const struct unavailable unseen_after_drop = { "anything but pauses",
					       "since its probes passed --max-hit-rate" };

/* A step of incremental marking holds up the thread that takes it, outside any reported pause. */
static bool is_of_stalls(const char *feature)
{
	return feature && (g_str_has_prefix(feature, STALL_FEATURES) ||
			   !strcmp(feature, INCREMENTAL_MARKING_FEATURE));
}

void unseen_add(struct record *record, const char *feature, const char *reason)
{
	/* A pause that has been seen since shows that any earlier one is over. */
	bool may_be_frozen =
		!g_strcmp0(feature, PAUSE_AT_ATTACH_FEATURE) && !record->summary.stopped_ns.value;

	if (is_of_stalls(feature) || may_be_frozen)
		*RECORD_APPEND(record, record->summary.unavailable) =
			(struct unavailable){ record_text(record, feature),
					      record_text(record, reason) };
}

bool unseen_may_be_paused(const struct summary *summary)
{
	for (size_t i = 0; !summary->current_pause_ns.value && i < summary->unavailable.count; i++)
		if (!g_strcmp0(summary->unavailable.items[i].feature, PAUSE_AT_ATTACH_FEATURE))
			return true;
	return false;
}

bool unseen_has_stalls(const struct summary *summary)
{
	for (size_t i = 0; i < summary->unavailable.count; i++)
		if (is_of_stalls(summary->unavailable.items[i].feature))
			return true;
	return summary->dropped_probes;
}
