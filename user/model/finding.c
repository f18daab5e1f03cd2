#include "model/finding.h"

#include <stdlib.h>

static const char *const severity_names[] = {
	[SEVERITY_INFO] = "info",
	[SEVERITY_WARNING] = "warning",
	[SEVERITY_CRITICAL] = "critical",
};

const char *severity_name(enum severity severity)
{
	return severity_names[severity];
}

enum severity severity_of(const struct finding *finding)
{
	for (enum severity severity = SEVERITY_INFO; severity <= SEVERITY_CRITICAL; severity++)
		if (!g_strcmp0(finding->severity, severity_names[severity]))
			return severity;
	return SEVERITY_WARNING;
}

struct finding finding_copy(struct record *record, const struct finding *finding)
{
	return (struct finding){
		record_text(record, finding->id),
		record_text(record, finding->severity),
		record_text(record, finding->title),
		record_text(record, finding->evidence),
		record_text(record, finding->remedy),
		finding->cost_ns,
		finding->has_passed,
	};
}

const struct finding *findings_get(const struct summary *summary, const char *id)
{
	for (size_t i = 0; i < summary->findings.count; i++)
		if (!g_strcmp0(summary->findings.items[i].id, id))
			return &summary->findings.items[i];
	return NULL;
}

/*
 * Among findings of one severity. The first two end in a crash, whatever they have cost so far.
 * The last is what is left once every more exact finding has had its share.
 */
static int precedence(const struct finding *finding)
{
	if (!g_strcmp0(finding->id, "heap_full"))
		return 2;
	if (!g_strcmp0(finding->id, "leak"))
		return 1;
	return g_strcmp0(finding->id, "gc_overhead") ? 0 : -1;
}

static int worst_first(const void *first, const void *second)
{
	const struct finding *a = first, *b = second;

	if (severity_of(a) != severity_of(b))
		return (int)severity_of(b) - (int)severity_of(a);
	if (precedence(a) != precedence(b))
		return precedence(b) - precedence(a);
	if (a->cost_ns.value != b->cost_ns.value)
		return a->cost_ns.value > b->cost_ns.value ? -1 : 1;
	return g_strcmp0(a->id, b->id);
}

void findings_add(struct record *record, const struct finding *finding)
{
	struct summary *summary = &record->summary;
	struct finding *place = (struct finding *)findings_get(summary, finding->id);

	if (place && worst_first(place, finding) <= 0)
		return;
	if (!place)
		place = RECORD_APPEND(record, summary->findings);
	*place = finding_copy(record, finding);
	qsort(summary->findings.items, summary->findings.count, sizeof(*finding), worst_first);
	summary->advice = summary->findings.items[0].remedy;
}

void unchecked_add(struct record *record, const char *id, const char *reason)
{
	struct summary *summary = &record->summary;

	for (size_t i = 0; i < summary->unchecked.count; i++)
		if (!g_strcmp0(summary->unchecked.items[i].id, id))
			return;
	*RECORD_APPEND(record, summary->unchecked) =
		(struct unchecked){ record_text(record, id), record_text(record, reason) };
}
