#include "model/headline.h"

#include "base/clock.h"
#include "model/finding.h"
#include "model/histogram.h"
#include "model/unseen.h"

/* amount * scale / ns, to the nearest whole number. It is 0 only if the amount is. */
static struct maybe per_time(struct maybe amount, struct maybe ns, uint64_t scale)
{
	if (!amount.known || !ns.value)
		return (struct maybe){ 0 };

	double scaled = (double)amount.value * (double)scale / (double)ns.value + 0.5;

	return known(scaled < (double)INT64_MAX ? MAX((uint64_t)scaled, amount.value > 0)
						: INT64_MAX);
}

static void set_pauses(struct headline *headline, const struct summary *summary)
{
	struct tally pauses = { 0 };
	uint64_t count = tally_merge_all(&pauses, summary, HISTOGRAM_PAUSE);

	headline->pauses = known(count);
	headline->pause_max_ns = unless_zero(MAX(pauses.max_ns, summary->current_pause_ns.value));
	if (!count)
		return;
	headline->pause_p50_ns = known(tally_percentile_ns(&pauses, count, 500));
	headline->pause_p99_ns = known(tally_percentile_ns(&pauses, count, 990));
}

struct headline headline_of(const struct record *attach, const struct record *record)
{
	struct headline headline = { 0 };

	if (attach)
		headline.heap_max_bytes = attach->description.heap_max_bytes;
	if (!record)
		return headline;

	const struct summary *summary = &record->summary;
	const struct maybe *figures = summary->figures;

	headline.traced_ns = summary->traced_ns;
	headline.stopped_share = per_time(summary->stopped_ns, summary->traced_ns, MILLION);
	headline.stalled_share = per_time(summary->stalled_ns, summary->traced_ns, MILLION);
	headline.stalled_is_lower_bound =
		summary->stalled_is_lower_bound || unseen_has_stalls(summary);
	set_pauses(&headline, summary);
	headline.allocated_bytes_per_s =
		per_time(figures[FIGURE_ALLOCATED_BYTES], figures[FIGURE_ALLOCATION_NS], NS_PER_S);
	headline.live_bytes = figures[FIGURE_LIVE_BYTES];
	if (figures[FIGURE_HEAP_MAX_BYTES].known)
		headline.heap_max_bytes = figures[FIGURE_HEAP_MAX_BYTES];
	headline.worst_finding = summary->findings.count ? summary->findings.items : NULL;
	return headline;
}

static enum severity worst_severity(const struct headline *headline)
{
	return headline->worst_finding ? severity_of(headline->worst_finding) : SEVERITY_NONE;
}

int headlines_worst_first(const struct headline *a, const struct headline *b)
{
	uint64_t lost_a = a->stopped_share.value + a->stalled_share.value;
	uint64_t lost_b = b->stopped_share.value + b->stalled_share.value;

	if (worst_severity(a) != worst_severity(b))
		return worst_severity(a) > worst_severity(b) ? -1 : 1;
	return (lost_a < lost_b) - (lost_a > lost_b);
}
