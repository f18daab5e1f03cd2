#include "model/comparison.h"

#include "base/clock.h"
#include "model/finding.h"
#include "model/headline.h"

static const char *const names[CHANGE_KINDS] = {
	[CHANGE_TRACED] = "traced_ns",	     [CHANGE_STOPPED] = "stopped_share",
	[CHANGE_STALLED] = "stalled_share",  [CHANGE_PAUSE_RATE] = "pauses_per_hour",
	[CHANGE_PAUSE_P50] = "pause_p50_ns", [CHANGE_PAUSE_P99] = "pause_p99_ns",
	[CHANGE_PAUSE_MAX] = "pause_max_ns", [CHANGE_ALLOCATION_RATE] = "allocated_bytes_per_s",
	[CHANGE_LIVE_SET] = "live_bytes",    [CHANGE_HEAP_LIMIT] = "heap_max_bytes",
};

enum change_kind change_kind_of(const struct change *change)
{
	enum change_kind kind = 0;

	while (kind < CHANGE_KINDS && g_strcmp0(change->name, names[kind]) != 0)
		kind++;
	return kind;
}

bool comparison_is_paired(const struct comparison *comparison)
{
	return comparison->before.pids.count && comparison->after.pids.count;
}

static struct maybe per_hour(struct maybe count, struct maybe ns)
{
	if (!ns.value)
		return (struct maybe){ 0 };

	double rate = (double)count.value * 3600 * NS_PER_S / (double)ns.value + 0.5;

	return known((uint64_t)MIN(rate, 0x1p62));
}

static void read_figures(const struct record *summary, struct maybe figures[CHANGE_KINDS])
{
	struct headline headline = headline_of(NULL, summary);

	figures[CHANGE_TRACED] = headline.traced_ns;
	figures[CHANGE_PAUSE_MAX] = headline.pause_max_ns;
	figures[CHANGE_ALLOCATION_RATE] = headline.allocated_bytes_per_s;
	figures[CHANGE_LIVE_SET] = headline.live_bytes;
	figures[CHANGE_HEAP_LIMIT] = headline.heap_max_bytes;
	/* A run that lacks events would pass for the better one. */
	if (!summary || summary->summary.incomplete)
		return;
	figures[CHANGE_STOPPED] = headline.stopped_share;
	figures[CHANGE_STALLED] = headline.stalled_share;
	figures[CHANGE_PAUSE_RATE] = per_hour(headline.pauses, headline.traced_ns);
	figures[CHANGE_PAUSE_P50] = headline.pause_p50_ns;
	figures[CHANGE_PAUSE_P99] = headline.pause_p99_ns;
}

/* NULL if the summary, which lacks that finding, rules it out. */
static const char *reason_for_doubt(const struct record *record, const char *id)
{
	if (!record)
		return "the log has nothing to make a summary from";
	for (size_t i = 0; i < record->summary.unchecked.count; i++)
		if (!g_strcmp0(record->summary.unchecked.items[i].id, id))
			return record->summary.unchecked.items[i].reason ?: "it was not checked";
	return NULL;
}

static const struct finding *finding_in(const struct record *summary, const char *id)
{
	return summary ? findings_get(&summary->summary, id) : NULL;
}

static void add_finding(struct record *record, const struct finding *latest,
			const struct record *before, const struct record *after)
{
	const struct finding *was = finding_in(before, latest->id);
	const struct finding *is = finding_in(after, latest->id);
	const char *doubt = was && is ? NULL : reason_for_doubt(was ? after : before, latest->id);
	const char *change = !was ? FINDING_CAME : is ? FINDING_STAYED : FINDING_WENT;

	*RECORD_APPEND(record, record->comparison.findings) = (struct finding_change){
		.id = record_text(record, latest->id),
		.title = record_text(record, latest->title),
		.change = doubt ? FINDING_UNKNOWN : change,
		.before = was ? severity_name(severity_of(was)) : NULL,
		.after = is ? severity_name(severity_of(is)) : NULL,
		.evidence = record_text(record, latest->evidence),
		.reason = record_text(record, doubt),
	};
}

void comparison_fill(struct record *record, const struct record *before, const struct record *after)
{
	struct maybe was[CHANGE_KINDS] = { 0 }, is[CHANGE_KINDS] = { 0 };

	read_figures(before, was);
	read_figures(after, is);
	for (enum change_kind kind = 0; kind < CHANGE_KINDS; kind++)
		if (was[kind].known || is[kind].known)
			*RECORD_APPEND(record, record->comparison.changes) =
				(struct change){ names[kind], was[kind], is[kind] };
	if (!comparison_is_paired(&record->comparison))
		return;
	for (size_t i = 0; after && i < after->summary.findings.count; i++)
		add_finding(record, &after->summary.findings.items[i], before, after);
	for (size_t i = 0; before && i < before->summary.findings.count; i++)
		if (!finding_in(after, before->summary.findings.items[i].id))
			add_finding(record, &before->summary.findings.items[i], before, after);
}
