#include "report/bracket.h"

#include "diagnose/cost.h"
#include "model/difference.h"
#include "model/histogram.h"

struct range range_of_summary(const struct record *summary)
{
	return (struct range){ excess(summary->time_ns.value, summary->summary.traced_ns.value),
			       summary->time_ns.value };
}

uint64_t pauses_in(const struct record *summary)
{
	struct tally tally = { 0 };

	return tally_merge_all(&tally, &summary->summary, HISTOGRAM_PAUSE);
}

static void keep(struct record **kept, const struct record *summary, bool if_later)
{
	if (*kept && if_later != (summary->time_ns.value > (*kept)->time_ns.value))
		return;
	record_free(*kept);
	*kept = record_share(summary);
}

void bracket_add(struct bracket *bracket, struct range range, const struct record *summary)
{
	if (summary->time_ns.value <= range.since_ns) {
		keep(&bracket->before, summary, true);
	} else if (summary->time_ns.value >= range.until_ns) {
		keep(&bracket->after, summary, false);
	} else {
		keep(&bracket->first_inside, summary, false);
		keep(&bracket->last_inside, summary, true);
	}
}

void bracket_clear(struct bracket *bracket)
{
	record_free(bracket->before);
	record_free(bracket->first_inside);
	record_free(bracket->last_inside);
	record_free(bracket->after);
}

static struct record *without_findings(const struct record *summary)
{
	struct record *record = record_share(summary);

	record->summary.findings.count = record->summary.unchecked.count = 0;
	record->summary.advice = NULL;
	return record;
}

struct record *bracket_difference(const struct bracket *bracket, struct range range)
{
	const struct record *later = bracket->after ?: bracket->last_inside;
	const struct record *earlier = bracket->before;

	if (!later)
		return NULL;

	struct range counted = range_of_summary(later);
	const struct record *first = bracket->first_inside;

	/* Rotation has taken the summaries before the range, and the attach was long ago. */
	if (!earlier && first && first->time_ns.value < later->time_ns.value &&
	    excess(range.since_ns, counted.since_ns) >
		    MAX(range_length_ns(range_within(range, counted)),
			2 * (later->time_ns.value - first->time_ns.value)))
		earlier = first;
	if (earlier)
		return summaries_subtract(later, earlier);
	return range_length_ns(range_within(range, counted)) ? without_findings(later) : NULL;
}

uint64_t bracket_pauses_inside(const struct bracket *bracket)
{
	if (!bracket->first_inside)
		return 0;
	return excess(pauses_in(bracket->last_inside), pauses_in(bracket->first_inside));
}
