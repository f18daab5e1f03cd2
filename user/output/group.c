#include "output/group.h"

#include "model/histogram.h"
#include "model/merge.h"

static void rank(struct group *group, const struct record *record)
{
	const struct summary *summary = &record->summary;
	struct tally pauses = { 0 };
	struct worker worker = {
		.pid = record->pid.value,
		.cost_ns = summary_cost_ns(summary),
		.traced_ns = summary->traced_ns.value,
		.stopped_ns = summary->stopped_ns.value,
		.stalled_ns = summary->stalled_ns,
		.pauses = tally_merge_all(&pauses, summary, HISTOGRAM_PAUSE),
	};
	uint64_t at = MIN(group->workers, WORST_WORKERS);

	worker.longest_ns = MAX(pauses.max_ns, summary->current_pause_ns.value);
	for (; at && group->worst[at - 1].cost_ns < worker.cost_ns; at--)
		if (at < WORST_WORKERS)
			group->worst[at] = group->worst[at - 1];
	if (at < WORST_WORKERS)
		group->worst[at] = worker;
}

void group_add(struct group *group, const struct record *summary)
{
	g_autoptr(record_t) before = group->summary;

	rank(group, summary);
	group->workers++;
	group->summary = before ? summaries_merge(before, summary) : record_share(summary);
}
