#include "report/page/page_data.h"

#include "base/clock.h"
#include "base/printable.h"
#include "model/finding.h"
#include "model/histogram.h"
#include "model/phase_path.h"
#include "model/unseen.h"
#include "model/why.h"
#include "output/text/evacuation.h"
#include "output/text/text.h"

#include <inttypes.h>
#include <string.h>

/* In bytes. JSON's escapes can make each six times as long. */
#define MAX_TEXT 600
#define MAX_DETAILS 8000
#define MAX_SUMMARY 40000
#define MAX_ROWS 60
/* G1 alone has about a hundred. */
#define MAX_PHASE_ROWS 200

static json_object *text_within(const char *text, size_t limit)
{
	if (strlen(text) <= limit)
		return json_text(text);

	int length = (int)(g_utf8_prev_char(text + limit + 1) - text);
	g_autofree char *start = g_strdup_printf("%.*s...", length, text);

	return json_text(start);
}

json_object *page_text(const char *text)
{
	g_autofree char *safe = printable(text ? text : "");

	return text_within(safe, MAX_TEXT);
}

static json_object *words(translate_fn translate, struct maybe value)
{
	return json_text(words_of(translate, value).text);
}

static json_object *duration(struct maybe ns)
{
	return words(gctranslate_duration, ns);
}

json_object *page_causes(void)
{
	json_object *causes = json_object_new_array();

	for (unsigned int cause = 0; cause < GCTRACE_DELAY_COUNT; cause++)
		json_object_array_add(causes,
				      JSON_ARRAY(words(gctranslate_delay, known(cause)),
						 words(gctranslate_delay_words, known(cause))));
	json_object_array_add(causes, JSON_ARRAY(json_text("none"), json_text("cause not traced")));
	return causes;
}

/* Whole milliseconds since the epoch fit a JavaScript number; nanoseconds do not. */
static json_object *milliseconds(uint64_t ns)
{
	return json_count(ns / NS_PER_MS);
}

/* [value, words] */
static json_object *amount(translate_fn translate, uint64_t value)
{
	return JSON_ARRAY(json_count(value), words(translate, known(value)));
}

static json_object *series_of(const struct series *series, json_object *points, json_object *ticks)
{
	struct maybe slot_ns = { series->slot_ns != 0, series->slot_ns };

	return JSON_OBJECT({ "points", points }, { "ticks", ticks },
			   { "seen", json_count(series->seen) }, { "slot", duration(slot_ns) });
}

/* Points are [ms, ns, words, group]. The ticks are powers of ten around them. */
static json_object *pause_series(const struct series *series)
{
	json_object *points = json_object_new_array(), *ticks = json_object_new_array();
	uint64_t least = UINT64_MAX, most = 0, tick = 1;

	for (guint i = 0; i < series->points->len; i++) {
		const struct point *point = &g_array_index(series->points, struct point, i);

		json_object_array_add(points, JSON_ARRAY(milliseconds(point->time_ns),
							 json_count(point->value),
							 duration(known(point->value)),
							 json_count(point->group)));
		least = MIN(least, point->value);
		most = MAX(most, point->value);
	}
	while (tick <= MIN(least, most) / 10)
		tick *= 10;
	json_object_array_add(ticks, amount(gctranslate_duration, tick));
	do {
		tick *= 10;
		json_object_array_add(ticks, amount(gctranslate_duration, tick));
	} while (tick < most);
	return series_of(series, points, ticks);
}

/* Points are [ms, bytes after, words, bytes before]. The ticks are multiples of a power of two. */
static json_object *heap_series(const struct series *series)
{
	json_object *points = json_object_new_array(), *ticks = json_object_new_array();
	uint64_t most = 1, step = 1;

	for (guint i = 0; i < series->points->len; i++) {
		const struct point *point = &g_array_index(series->points, struct point, i);
		struct maybe before = { point->before != 0, point->before };
		g_autofree char *change = g_strconcat(SIZE(before), before.known ? " to " : "",
						      SIZE(known(point->value)), NULL);

		json_object_array_add(
			points, JSON_ARRAY(milliseconds(point->time_ns), json_count(point->value),
					   json_text(change), json_count(point->before)));
		most = MAX(most, MAX(point->value, point->before));
	}
	while (most / step > 5)
		step *= 2;
	for (uint64_t tick = 0; tick < most + step; tick += step)
		json_object_array_add(ticks, amount(gctranslate_size, tick));
	return series_of(series, points, ticks);
}

/* [group, ns, words] for each cause that took any time, longest first. */
static json_object *split(const struct why *why)
{
	enum gctrace_delay ranked[GCTRACE_DELAY_COUNT];
	size_t count = why_rank(why, ranked);
	json_object *parts = json_object_new_array();

	for (size_t i = 0; i < count; i++)
		json_object_array_add(parts, JSON_ARRAY(json_count(ranked[i]),
							json_count(why->ns[ranked[i]].value),
							duration(why->ns[ranked[i]])));
	return parts;
}

static json_object *worst_pause(const struct worst_pause *worst)
{
	const struct pause *pause = &worst->record->pause;

	return JSON_OBJECT({ "time", milliseconds(worst->point.time_ns) },
			   { "duration", amount(gctranslate_duration, worst->point.value) },
			   { "group", json_count(worst->point.group) },
			   { "ttsp", duration(pause->ttsp_ns) },
			   { "event", text_within(worst->event, MAX_TEXT) },
			   { "explanation", text_within(worst->explanation, 2 * MAX_TEXT) },
			   { "details", text_within(worst->details, MAX_DETAILS) },
			   { "split", split(&pause->why) });
}

static json_object *worst_pauses(const GPtrArray *all)
{
	json_object *list = json_object_new_array();

	for (guint i = 0; i < all->len; i++)
		json_object_array_add(list, worst_pause(all->pdata[i]));
	return list;
}

/* [label, depth, count, p50, p99, max, [total, words]] */
static json_object *table_row(const char *label, unsigned int depth, const struct histogram *row)
{
	return JSON_ARRAY(page_text(label), json_count(depth), json_count(row->count.value),
			  duration(row->p50_ns), duration(row->p99_ns), duration(row->max_ns),
			  amount(gctranslate_duration, row->sum_ns.value));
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

/* The rows, and how many more there are. */
static json_object *table(const struct summary *summary, enum histogram_kind kind)
{
	json_object *rows = json_object_new_array();
	size_t more = kind == HISTOGRAM_PHASE ? add_phase_rows(rows, summary)
					      : add_rows(rows, summary, kind);

	return JSON_OBJECT({ "rows", rows }, { "more", json_count(more) });
}

static json_object *percentiles(const struct tally *pauses, uint64_t count)
{
	static const struct {
		const char *name;
		unsigned int per_mille;
	} rows[] = { { "p50", 500 }, { "p75", 750 },   { "p90", 900 }, { "p95", 950 },
		     { "p99", 990 }, { "p99.9", 999 }, { "max", 1000 } };
	json_object *list = json_object_new_array();

	for (size_t i = 0; count && i < G_N_ELEMENTS(rows); i++)
		json_object_array_add(
			list,
			JSON_ARRAY(json_text(rows[i].name),
				   amount(gctranslate_duration,
					  tally_percentile_ns(pauses, count, rows[i].per_mille))));
	return list;
}

/* "name value" for each field, as the text summary has them. */
static json_object *evacuation(const struct summary *summary)
{
	json_object *list = json_object_new_array();

	for (unsigned int i = FIGURE_EVACUATION; i < FIGURE_COUNT; i++) {
		struct maybe one[FIGURE_COUNT] = { 0 };
		g_autoptr(GString) text = g_string_new(NULL);

		one[i] = summary->figures[i];
		put_evacuation(&(struct writer){ &(struct style){ 0 }, text }, "", one);
		if (text->len)
			json_object_array_add(list, json_text(g_strchomp(text->str)));
	}
	return list;
}

static json_object *stalled(const struct summary *summary)
{
	bool at_least = summary->stalled_is_lower_bound || unseen_has_stalls(summary);
	g_autofree char *text =
		g_strconcat(at_least ? "at least " : "", DURATION(summary->stalled_ns), NULL);

	return json_text(summary->stalled_ns.known ? text : "unknown");
}

static json_object *findings(const struct summary *summary)
{
	json_object *list = json_object_new_array();

	for (size_t i = 0; i < MIN(summary->findings.count, MAX_ROWS); i++) {
		const struct finding *finding = &summary->findings.items[i];

		json_object_array_add(
			list,
			JSON_OBJECT(
				{ "severity", json_text(severity_name(severity_of(finding))) },
				{ "title", page_text(finding->title ?: "?") },
				{ "evidence", text_within(finding->evidence ?: "", MAX_DETAILS) },
				{ "remedy", text_within(finding->remedy ?: "", MAX_DETAILS) }));
	}
	return list;
}

static json_object *unchecked(const struct summary *summary)
{
	json_object *list = json_object_new_array();

	for (size_t i = 0; i < MIN(summary->unchecked.count, MAX_ROWS); i++)
		json_object_array_add(list, page_text(summary->unchecked.items[i].id ?: "?"));
	return list;
}

static json_object *totals(const struct summary *summary)
{
	struct tally pauses = { 0 };
	uint64_t count = tally_merge_all(&pauses, summary, HISTOGRAM_PAUSE);
	json_object *tables = json_object_new_object();

	for (enum histogram_kind kind = HISTOGRAM_PAUSE; kind < HISTOGRAM_KIND_END; kind++)
		json_add(tables, histogram_name(kind), table(summary, kind));
	return JSON_OBJECT({ "traced", amount(gctranslate_duration, summary->traced_ns.value) },
			   { "stopped", amount(gctranslate_duration, summary->stopped_ns.value) },
			   { "stalled", stalled(summary) }, { "pauses", json_count(count) },
			   { "lost", summary->lost.known ? json_count(summary->lost.value) : NULL },
			   { "percentiles", percentiles(&pauses, count) },
			   { "split", split(&summary->why) }, { "findings", findings(summary) },
			   { "unchecked", unchecked(summary) }, { "tables", tables },
			   { "evacuation", evacuation(summary) });
}

json_object *page_target(const struct target_report *target, const struct timeline *timeline)
{
	const struct style style = { .phases = true };
	struct section whole = section_of(target), heading = whole;
	g_autoptr(GString) text = g_string_new(NULL);
	json_object *lines = json_object_new_array();

	heading.summary = NULL;
	text_section(&style, &heading, text);

	g_auto(GStrv) header = g_strsplit(g_strchomp(text->str), "\n", -1);

	for (size_t i = 0; header[i] && i < MAX_ROWS; i++)
		json_object_array_add(lines, text_within(header[i], MAX_TEXT));
	text_section(&style, &whole, g_string_truncate(text, 0));
	return JSON_OBJECT({ "header", lines }, { "first", milliseconds(target->first_ns) },
			   { "last", milliseconds(target->last_ns) },
			   { "totals", target->summary ? totals(&target->summary->summary) : NULL },
			   { "pauses", pause_series(&timeline->pauses) },
			   { "heap", heap_series(&timeline->heap) },
			   { "worst", worst_pauses(timeline->worst) },
			   { "text", text_within(text->str, MAX_SUMMARY) });
}
