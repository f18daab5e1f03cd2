#include "report/conclusions.h"

#include "diagnose/cost.h"
#include "diagnose/diagnose.h"
#include "model/finding.h"

#include <string.h>

/* An older summary lacks what a newer one has from the kernel, but the events have much of it. */
static void borrow_from_events(struct summary *summary, const struct summary *events)
{
	for (enum count_table table = 0; table < COUNT_TABLES; table++)
		if (!summary->counts[table].count)
			summary->counts[table] = events->counts[table];
	for (unsigned int i = 0; i < FIGURE_COUNT; i++)
		if (!summary->figures[i].known)
			summary->figures[i] = events->figures[i];
	summary->live_set = events->live_set;
	summary->heap_after_time_ns = events->heap_after_time_ns;
	summary->any_stalled_ns = events->any_stalled_ns;
	memcpy(summary->why_max_ns, events->why_max_ns, sizeof(summary->why_max_ns));
}

/* No event has these, so a summary rebuilt for the same time takes them from a saved one. */
static void borrow_from_saved(struct record *rebuilt, const struct summary *saved)
{
	struct summary *summary = &rebuilt->summary;

	summary->dropped_probes = saved->dropped_probes;
	summary->counts[COUNT_CRITICAL] = saved->counts[COUNT_CRITICAL];
	summary->delays = saved->delays;
}

/* No event has the CPU time either. It is estimated at the rate of a saved summary. */
static void estimate_cpu_time(struct summary *rebuilt, const struct summary *saved)
{
	double busy_cpus = ratio(saved->cpu_ns.value, saved->traced_ns.value);

	rebuilt->cpu_ns =
		unless_zero((uint64_t)MIN(busy_cpus * (double)rebuilt->traced_ns.value, 0x1p62));
}

void conclusions_doubt_the_rest(struct record *summary, const char *reason)
{
	for (size_t i = 0; diagnose_id(i); i++)
		if (!findings_get(&summary->summary, diagnose_id(i)))
			unchecked_add(summary, diagnose_id(i), reason);
}

/* What does not hold even if all of their delays fell in the summary's time is ruled out. */
static void doubt_what_delays_allow(const struct target_report *target, const struct record *basis,
				    const struct record *wider)
{
	g_autoptr(record_t) at_most = record_new(RECORD_SUMMARY);
	struct record worst = *basis;

	worst.summary.delays = wider->summary.delays;
	diagnose(target->attach, &worst, at_most);
	for (size_t i = 0; i < at_most->summary.findings.count; i++) {
		const char *id = at_most->summary.findings.items[i].id;

		if (!findings_get(&target->summary->summary, id))
			unchecked_add(target->summary, id,
				      "the summary records around the range show it, but not when");
	}
}

void conclusions_from_events(const struct coverage *coverage, struct record *basis,
			     const struct record *saved, const struct record *wider)
{
	const struct target_report *target = &coverage->target;
	const struct record *nearest = saved ?: wider ?: coverage->saved;

	if (saved)
		borrow_from_saved(basis, &saved->summary);
	if (nearest)
		estimate_cpu_time(&basis->summary, &nearest->summary);
	diagnose(target->attach, basis, target->summary);
	if (!saved && wider)
		doubt_what_delays_allow(target, basis, wider);
	else if (!saved)
		diagnose_note_missing_delays(target->summary);
	if (target->summary->summary.incomplete)
		conclusions_doubt_the_rest(target->summary, "the log lacks some of the events");
}

void conclusions_draw(struct coverage *coverage)
{
	const struct target_report *target = &coverage->target;

	if (!target->summary || target->summary->summary.findings.count ||
	    target->summary->summary.excerpt)
		return;

	bool is_older = !target->attach || !target->attach->description.machine.memory_bytes.known;
	g_autoptr(record_t) events = NULL;
	struct record basis = *target->summary;

	if (coverage->is_rebuilt) {
		conclusions_from_events(coverage, &basis,
					coverage->is_whole ? coverage->saved : NULL, NULL);
		return;
	}
	if (is_older && !basis.summary.live_set.count) {
		events = coverage->rebuild ? rebuild_counts(coverage->rebuild)
					   : g_steal_pointer(&coverage->counts);
		borrow_from_events(&basis.summary, &events->summary);
	}
	diagnose(target->attach, &basis, target->summary);
}
