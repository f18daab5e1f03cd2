#include "diagnose/monitor.h"

#include "diagnose/diagnose.h"
#include "model/finding.h"
#include "model/words.h"

#include <string.h>

struct memory {
	struct record *worst; /* a RECORD_FINDING, from the latest time that it kept holding */
	uint64_t held_at_ns;  /* of the time traced */
	bool is_told;
};

struct monitor {
	struct record *attach;
	/* At the start of the window, and one to two windows ago. Allocated after the first. */
	struct totals *window_start;
	struct totals *earlier;
	GHashTable *memories; /* by id */
};

static void memory_free(gpointer memory)
{
	record_free(((struct memory *)memory)->worst);
	g_free(memory);
}

struct monitor *monitor_new(const struct record *attach)
{
	struct monitor *monitor = g_new0(struct monitor, 1);

	monitor->attach = record_share(attach);
	monitor->memories = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, memory_free);
	return monitor;
}

void monitor_free(struct monitor *monitor)
{
	record_free(monitor->attach);
	g_free(monitor->window_start);
	g_free(monitor->earlier);
	g_hash_table_unref(monitor->memories);
	g_free(monitor);
}

static struct memory *memory_of(struct monitor *monitor, const char *id)
{
	struct memory *memory = g_hash_table_lookup(monitor->memories, id);

	if (!memory) {
		memory = g_new0(struct memory, 1);
		g_hash_table_insert(monitor->memories, g_strdup(id), memory);
	}
	return memory;
}

static struct record *record_of(const struct finding *finding, const struct record *summary)
{
	struct record *record = record_new(RECORD_FINDING);

	record->target = summary->target;
	record->pid = summary->pid;
	record->time_ns = summary->time_ns;
	record->finding = finding_copy(record, finding);
	return record;
}

static bool has_cleared(const struct memory *memory, const struct record *summary)
{
	return summary->summary.traced_ns.value >= memory->held_at_ns + MONITOR_CLEAR_AFTER_NS;
}

static void remember(struct monitor *monitor, const struct finding *finding,
		     const struct record *summary)
{
	struct memory *memory = memory_of(monitor, finding->id);

	if (has_cleared(memory, summary))
		memory->is_told = false;
	/* A leak is a state and no event: one that has levelled off was a cache. */
	if (strcmp(finding->id, "leak") != 0 &&
	    summary->summary.traced_ns.value >= MONITOR_WINDOW_NS &&
	    (!memory->worst || has_cleared(memory, summary) ||
	     severity_of(finding) >= severity_of(&memory->worst->finding))) {
		record_free(memory->worst);
		memory->worst = record_of(finding, summary);
	}
	memory->held_at_ns = summary->summary.traced_ns.value;
}

/* `found` may be from an earlier summary. */
static void add_finding(struct monitor *monitor, struct record *summary,
			const struct summary *recent, const struct finding *found,
			uint64_t found_at_ns)
{
	bool is_over =
		!summary->summary.final && has_cleared(memory_of(monitor, found->id), summary);
	g_autoptr(GString) evidence = g_string_new(found->evidence);
	struct finding finding = *found;

	if (found_at_ns < summary->time_ns.value)
		g_string_append_printf(evidence, " That was %s ago.",
				       DURATION(known(summary->time_ns.value - found_at_ns)));
	if (is_over && severity_of(found) >= SEVERITY_WARNING) {
		finding.severity = severity_name(SEVERITY_INFO);
		g_string_append(evidence, " It has not recurred lately.");
	}
	finding.has_passed = is_over && !findings_get(recent, found->id);
	finding.evidence = evidence->str;
	findings_add(summary, &finding);
}

static void move_window(struct monitor *monitor, const struct summary *summary)
{
	uint64_t start_ns = monitor->window_start ? monitor->window_start->of[TOTAL_TRACED].ns : 0;

	if (summary->traced_ns.value < start_ns + MONITOR_WINDOW_NS)
		return;
	g_free(monitor->earlier);
	monitor->earlier = monitor->window_start;
	monitor->window_start = g_new(struct totals, 1);
	totals_read(monitor->window_start, &monitor->attach->description, summary);
}

void monitor_diagnose(struct monitor *monitor, struct record *summary)
{
	g_autoptr(record_t) whole = record_new(RECORD_SUMMARY);
	g_autoptr(record_t) recent = record_new(RECORD_SUMMARY);

	move_window(monitor, &summary->summary);
	diagnose(monitor->attach, summary, whole);
	diagnose_since(monitor->attach, summary, monitor->earlier, recent);
	for (size_t i = 0; i < recent->summary.findings.count; i++)
		if (severity_of(&recent->summary.findings.items[i]) >= SEVERITY_WARNING)
			remember(monitor, &recent->summary.findings.items[i], summary);
	for (size_t i = 0; diagnose_id(i); i++) {
		const struct finding *overall = findings_get(&whole->summary, diagnose_id(i));
		const struct memory *memory =
			g_hash_table_lookup(monitor->memories, diagnose_id(i));
		const struct record *worst = memory ? memory->worst : NULL;

		if (worst && (!overall || severity_of(&worst->finding) > severity_of(overall)))
			add_finding(monitor, summary, &recent->summary, &worst->finding,
				    worst->time_ns.value);
		else if (overall)
			add_finding(monitor, summary, &recent->summary, overall,
				    summary->time_ns.value);
	}
	for (size_t i = 0; i < whole->summary.unchecked.count; i++) {
		const struct unchecked *unchecked = &whole->summary.unchecked.items[i];

		if (!findings_get(&summary->summary, unchecked->id))
			unchecked_add(summary, unchecked->id, unchecked->reason);
	}
}

struct record *monitor_take_news(struct monitor *monitor, const struct record *summary)
{
	for (size_t i = 0; i < summary->summary.findings.count; i++) {
		const struct finding *finding = &summary->summary.findings.items[i];
		struct memory *memory = memory_of(monitor, finding->id);

		if (severity_of(finding) == SEVERITY_CRITICAL && !memory->is_told) {
			memory->is_told = true;
			return record_of(finding, summary);
		}
	}
	return NULL;
}
