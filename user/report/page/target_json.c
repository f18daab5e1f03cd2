#include "report/page/target_json.h"

#include "base/clock.h"
#include "model/finding.h"
#include "model/headline.h"
#include "model/histogram.h"
#include "model/phase_path.h"
#include "model/unseen.h"
#include "output/text/text.h"
#include "report/page/event_json.h"
#include "report/page/packed.h"

#include <inttypes.h>

#define MAX_ROWS 60
/* G1 alone has about a hundred. */
#define MAX_PHASE_ROWS 200
#define MAX_POINTS 1000
/* A live run keeps less: see model/allocations.h. */
#define MAX_SITE_BYTES (1 << 20)

/* Microseconds since the epoch fit a JavaScript number; nanoseconds do not. */
static json_object *microseconds(uint64_t ns)
{
	return json_count(ns / NS_PER_US);
}

static json_object *table_row(const char *label, unsigned int depth, const struct histogram *row)
{
	return JSON_OBJECT({ "label", page_name(label) }, { "depth", json_count(depth) },
			   { "count", json_count(row->count.value) },
			   { "p50", maybe_json(row->p50_ns) }, { "p99", maybe_json(row->p99_ns) },
			   { "max", maybe_json(row->max_ns) },
			   { "sum", json_count(row->sum_ns.value) });
}

static size_t add_phase_rows(json_object *list, const struct summary *summary)
{
	size_t more;
	g_autoptr(GArray) rows = phase_rows(summary, MAX_PHASE_ROWS, &more);

	for (guint i = 0; i < rows->len; i++) {
		const struct phase_row *row = &g_array_index(rows, struct phase_row, i);
		g_autofree char *label = phase_row_label(row);

		json_object_array_add(list,
				      table_row(g_strchug(label), row->depth, row->histogram));
	}
	return more;
}

static size_t add_rows(json_object *list, const struct summary *summary, enum histogram_kind kind)
{
	const char *unnamed = kind == HISTOGRAM_TTSP ? "all pauses" : "(unnamed)";
	size_t more = 0;

	for (size_t i = 0; i < summary->histograms.count; i++) {
		const struct histogram *row = &summary->histograms.items[i];

		if (!histogram_is(row, kind))
			continue;
		if (json_object_array_length(list) == MAX_ROWS)
			more++;
		else
			json_object_array_add(list, table_row(row->label ?: unnamed, 0, row));
	}
	return more;
}

/* For each kind of histogram, its rows and how many more there are. */
static json_object *tables(const struct summary *summary)
{
	json_object *all = json_object_new_object();

	for (enum histogram_kind kind = HISTOGRAM_PAUSE; kind < HISTOGRAM_KIND_END; kind++) {
		json_object *rows = json_object_new_array();
		size_t more = kind == HISTOGRAM_PHASE ? add_phase_rows(rows, summary)
						      : add_rows(rows, summary, kind);

		json_add(all, histogram_name(kind),
			 JSON_OBJECT({ "rows", rows }, { "more", json_count(more) }));
	}
	return all;
}

/* [per mille, ns] */
static json_object *percentiles(const struct summary *summary)
{
	static const unsigned int per_mille[] = { 500, 750, 900, 950, 990, 999, 1000 };
	struct tally pauses = { 0 };
	uint64_t count = tally_merge_all(&pauses, summary, HISTOGRAM_PAUSE);
	json_object *list = json_object_new_array();

	for (size_t i = 0; count && i < G_N_ELEMENTS(per_mille); i++)
		json_object_array_add(
			list,
			JSON_ARRAY(json_count(per_mille[i]),
				   json_count(tally_percentile_ns(&pauses, count, per_mille[i]))));
	return list;
}

static json_object *finding_json(const struct finding *finding)
{
	return JSON_OBJECT({ "severity", json_text(severity_name(severity_of(finding))) },
			   { "title", page_name(finding->title ?: "?") },
			   { "evidence", page_paragraph(finding->evidence) },
			   { "remedy", page_paragraph(finding->remedy) });
}

static json_object *findings(const struct summary *summary)
{
	json_object *list = json_object_new_array();

	for (size_t i = 0; i < MIN(summary->findings.count, MAX_ROWS); i++)
		json_object_array_add(list, finding_json(&summary->findings.items[i]));
	return list;
}

/* [what, why not] */
static json_object *reason_json(const char *what, const char *reason)
{
	return JSON_ARRAY(page_name(what ?: "?"), page_name(reason ?: "?"));
}

static json_object *unchecked(const struct summary *summary)
{
	json_object *list = json_object_new_array();

	for (size_t i = 0; i < MIN(summary->unchecked.count, MAX_ROWS); i++)
		json_object_array_add(list, reason_json(summary->unchecked.items[i].id,
							summary->unchecked.items[i].reason));
	return list;
}

static void add_unavailable(json_object *list, const struct unavailable *items, size_t count)
{
	for (size_t i = 0; i < MIN(count, MAX_ROWS); i++)
		json_object_array_add(list, reason_json(items[i].feature, items[i].reason));
}

/* [microseconds, bytes]. A log that lists no collections still has these. */
static json_object *live_set(const struct summary *summary)
{
	json_object *list = json_object_new_array();

	for (size_t i = 0; i < MIN(summary->live_set.count, MAX_POINTS); i++) {
		const struct live_point *point = &summary->live_set.items[i];

		json_object_array_add(list, JSON_ARRAY(microseconds(point->time_ns.value),
						       json_count(point->bytes.value)));
	}
	return list;
}

/* Each site is [bytes, outermost frame, ..., class]. Past the limit it has just the class. */
static json_object *allocations(const struct allocations *all)
{
	if (!all->unsampled_bytes.known)
		return NULL;

	json_object *sites = json_object_new_array(), *caveats = json_object_new_array();
	size_t bytes = 0;

	for (size_t i = 0; i < all->sites.count; i++) {
		const struct allocation *site = &all->sites.items[i];
		json_object *path = JSON_ARRAY(json_count(site->bytes.value));

		for (size_t left = site->stack.count; left && bytes < MAX_SITE_BYTES; left--) {
			json_object *frame = page_name(site->stack.items[left - 1]);

			bytes += (size_t)json_object_get_string_len(frame);
			json_object_array_add(path, frame);
		}
		json_object_array_add(path, page_name(site->class ?: "[unknown]"));
		json_object_array_add(sites, path);
	}
	for (size_t i = 0; i < MIN(all->caveats.count, MAX_ROWS); i++)
		json_object_array_add(caveats, page_name(all->caveats.items[i]));
	return JSON_OBJECT({ "sites", sites }, { "caveats", caveats },
			   { "unsampled", maybe_json(all->unsampled_bytes) });
}

static json_object *summary_json(const struct summary *summary)
{
	return JSON_OBJECT(
		{ "incomplete", json_object_new_boolean(summary->incomplete) },
		{ "stopped", maybe_json(summary->stopped_ns) },
		{ "stalled", maybe_json(summary->stalled_ns) },
		{ "lost", maybe_json(summary->lost) }, { "percentiles", percentiles(summary) },
		{ "causes", causes_json(&summary->why) }, { "findings", findings(summary) },
		{ "unchecked", unchecked(summary) }, { "tables", tables(summary) },
		{ "evacuation", evacuation_json(summary->figures) },
		{ "live_set", live_set(summary) },
		{ "allocations", allocations(&summary->allocations) });
}

static json_object *report_json(const struct target_report *target, const struct description *about)
{
	const struct style style = { .phases = true };
	const struct summary *summary = target->summary ? &target->summary->summary : NULL;
	struct section section = section_of(target);
	g_autoptr(GString) text = g_string_new(NULL);
	json_object *notes = json_object_new_array(), *unavailable = json_object_new_array();

	for (guint i = 0; i < MIN(target->notes->len, MAX_ROWS); i++)
		json_object_array_add(notes, page_name(target->notes->pdata[i]));
	add_unavailable(unavailable, about->unavailable.items, about->unavailable.count);
	if (summary)
		add_unavailable(unavailable, summary->unavailable.items,
				summary->unavailable.count);
	if (summary && summary->dropped_probes)
		add_unavailable(unavailable, &unseen_after_drop, 1);
	text_section(&style, &section, text);
	return JSON_OBJECT({ "notes", notes }, { "unavailable", unavailable },
			   { "summary", summary ? summary_json(summary) : NULL },
			   { "text", page_paragraph(text->str) });
}

static json_object *headline_json(const struct target_report *target)
{
	struct headline figures = headline_of(target->attach, target->summary);
	const struct finding *worst = figures.worst_finding;

	return JSON_OBJECT(
		{ "traced", maybe_json(figures.traced_ns) },
		{ "stopped_share", maybe_json(figures.stopped_share) },
		{ "stalled_share", maybe_json(figures.stalled_share) },
		{ "stalled_at_least", json_object_new_boolean(figures.stalled_is_lower_bound) },
		{ "pauses", maybe_json(figures.pauses) },
		{ "p99", maybe_json(figures.pause_p99_ns) },
		{ "max", maybe_json(figures.pause_max_ns) },
		{ "allocation_rate", maybe_json(figures.allocated_bytes_per_s) },
		{ "live", maybe_json(figures.live_bytes) },
		{ "limit", maybe_json(figures.heap_max_bytes) },
		{ "severity", worst ? json_text(severity_name(severity_of(worst))) : NULL },
		{ "finding", worst ? page_name(worst->title ?: "?") : NULL });
}

json_object *target_json(const struct target_report *target)
{
	const struct description *about =
		target->attach ? &target->attach->description : &(const struct description){ 0 };
	g_autofree char *key = g_strdup_printf("%" PRIu64 "-%" PRIu64, target->pid, target->id);

	return JSON_OBJECT(
		{ "key", json_text(key) }, { "pid", json_count(target->pid) },
		{ "command", page_name(about->command) }, { "runtime", page_name(about->runtime) },
		{ "version", page_name(about->version) },
		{ "collector", page_name(about->collector) },
		{ "experimental", json_object_new_boolean(about->experimental) },
		{ "container", page_name(about->container_id) },
		{ "pod", page_name(about->pod_uid) },
		{ "namespace", page_name(about->kubernetes.pod_namespace) },
		{ "pod_name", page_name(about->kubernetes.pod) },
		{ "container_name", page_name(about->kubernetes.container) },
		{ "cpu_quota", maybe_json(about->limits.cpu_quota_us) },
		{ "cpu_period", maybe_json(about->limits.cpu_period_us) },
		{ "memory_limit", maybe_json(about->limits.memory_bytes) },
		{ "slower_than", maybe_json(about->filters.slower_than_ns) },
		{ "summary_only", json_object_new_boolean(about->filters.summary_only) },
		{ "first", microseconds(target->first_ns) },
		{ "last", microseconds(target->last_ns) }, { "headline", headline_json(target) },
		{ "report", packed_json(report_json(target, about)) });
}
