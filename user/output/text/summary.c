#include "output/text/length_chart.h"
#include "output/text/summary.h"

#include "model/histogram.h"
#include "model/phase_path.h"
#include "model/unseen.h"
#include "output/schema.h"
#include "output/text/allocations.h"
#include "output/text/counts.h"
#include "output/text/findings.h"
#include "output/text/heap.h"
#include "output/text/why.h"

#include <inttypes.h>

#define MAX_PHASE_ROWS 12

static const char *const table_heads[HISTOGRAM_KIND_END] = {
	[HISTOGRAM_PAUSE] = "PAUSE",
	[HISTOGRAM_STALL] = "STALL (one thread)",
	[HISTOGRAM_COLLECTION] = "COLLECTION",
	[HISTOGRAM_PHASE] = "PHASE",
	[HISTOGRAM_STATUS] = "CONCURRENT STATUS",
	[HISTOGRAM_COMPILE] = "COMPILATION",
};

static void put_stalled(const struct writer *writer, const struct summary *summary)
{
	struct tally ended = { 0 };
	uint64_t count = tally_merge_all(&ended, summary, HISTOGRAM_STALL);
	/* An older log has only the histograms. */
	uint64_t ns = MAX(summary->stalled_ns.value, ended.sum_ns);
	bool at_least = summary->stalled_is_lower_bound || unseen_has_stalls(summary);

	if (!ns && (!summary->stalled_ns.known || summary->dropped_probes)) {
		put(writer, "%s", unseen_has_stalls(summary) ? ", stalls not seen" : "");
		return;
	}
	put(writer, ", ");
	put_phrase(writer, "threads stalled %s%s", at_least ? "at least " : "",
		   DURATION(known(ns)));
	if (count && !summary->stalled_is_lower_bound)
		put(writer, " in %" PRIu64 " stall%s", count, count == 1 ? "" : "s");
}

static void put_unavailable(const struct writer *writer, const struct unavailable *unseen)
{
	put(writer, "cannot be seen: %s (%s)", unseen->feature ?: "?", unseen->reason ?: "?");
	end_line(writer);
}

static void put_unseen(const struct writer *writer, const struct summary *summary)
{
	set_colour(writer, COLOUR_YELLOW);
	if (summary->stalled_is_lower_bound) {
		put(writer,
		    "the stalled time is a lower bound: it is the runtime's own total for each "
		    "cycle, which names no goroutine");
		end_line(writer);
	}
	if (summary->dropped_probes)
		put_unavailable(writer, &unseen_after_drop);
	for (size_t i = 0; i < summary->unavailable.count; i++)
		put_unavailable(writer, &summary->unavailable.items[i]);
	set_colour(writer, COLOUR_PLAIN);
}

static void put_totals(const struct writer *writer, const struct record *record, uint64_t pauses)
{
	const struct summary *summary = &record->summary;
	const char *before = " (";
	double stopped =
		(double)summary->stopped_ns.value / (double)MAX(summary->traced_ns.value, 1);

	set_colour(writer, COLOUR_BOLD);
	if (writer->style->pids)
		put(writer, "pid %" PRIu64 ": ", record->pid.value);
	if (writer->style->runtime)
		put(writer, "%s: ", writer->style->runtime);
	put(writer, "%s traced, ", DURATION(summary->traced_ns));
	put_phrase(writer, "stopped %s (%s)", DURATION(summary->stopped_ns),
		   SHARE(known((uint64_t)CLAMP(stopped * 1e6, stopped > 0, 0x1p63))));
	put(writer, ", %" PRIu64 " pause%s", pauses, pauses == 1 ? "" : "s");
	if (summary->current_pause_ns.known)
		put(writer, " (%s after %s)",
		    summary->final ? "the last unfinished" : "and one still open",
		    DURATION(summary->current_pause_ns));
	put_stalled(writer, summary);
	if (summary->lost.known)
		put(writer, ", %" PRIu64 " lost", summary->lost.value);
	for (unsigned int loss = 0; loss < LOSS_COUNT; loss++) {
		if (!summary->lost_by[loss].value)
			continue;
		put(writer, "%s%s %" PRIu64, before, words_of(loss_key, known(loss)).text,
		    summary->lost_by[loss].value);
		before = ", ";
	}
	if (*before == ',')
		put(writer, ")");
	set_colour(writer, COLOUR_PLAIN);
	end_line(writer);
	if (summary->stalled_is_lower_bound || summary->dropped_probes ||
	    summary->unavailable.count)
		put_unseen(writer, summary);
}

static void put_figures(const struct writer *writer, const char *label,
			const struct histogram *histogram)
{
	put_labelled(writer, label, "%8" PRIu64 " %8s %8s %8s %8s", histogram->count.value,
		     DURATION(histogram->p50_ns), DURATION(histogram->p99_ns),
		     DURATION(histogram->max_ns), DURATION(histogram->sum_ns));
	end_line(writer);
}

#define FIGURE_HEADS "   COUNT      P50      P99      MAX    TOTAL"

static bool is_news(const struct summary *summary, enum histogram_kind kind,
		    const struct histogram *row)
{
	if (kind == HISTOGRAM_TTSP || kind == HISTOGRAM_PHASE)
		return row->sum_ns.value;
	/* In some runtimes a collection is its pause, under the same name. */
	if (kind == HISTOGRAM_COLLECTION &&
	    repeats_a_pause(summary, only_cause(summary, row) ?: row->label, row->count,
			    row->sum_ns))
		return false;
	return row->count.value;
}

static bool says_something(const struct summary *summary, enum histogram_kind kind)
{
	for (size_t i = 0; i < summary->histograms.count; i++) {
		const struct histogram *row = &summary->histograms.items[i];

		if (histogram_is(row, kind) && is_news(summary, kind, row))
			return true;
	}
	return false;
}

static void put_table(const struct writer *writer, const struct summary *summary,
		      enum histogram_kind kind)
{
	const char *unnamed = kind == HISTOGRAM_TTSP ? "- time to safepoint" : "(unnamed)";
	size_t rows = 0;

	if (!says_something(summary, kind))
		return;
	for (size_t i = 0; i < summary->histograms.count; i++) {
		const struct histogram *histogram = &summary->histograms.items[i];

		if (!histogram_is(histogram, kind))
			continue;
		if (!rows++ && table_heads[kind])
			put_head(writer, table_heads[kind], FIGURE_HEADS);

		const char *name = histogram->label ?: unnamed;
		const char *cause = only_cause(summary, histogram);
		g_autofree char *with_cause =
			cause ? g_strdup_printf("%s (%s)", name, cause) : NULL;

		put_figures(writer, with_cause ?: name, histogram);
	}
}

static void put_phases(const struct writer *writer, const struct summary *summary)
{
	if (!says_something(summary, HISTOGRAM_PHASE))
		return;

	size_t more;
	g_autoptr(GArray) rows =
		phase_rows(summary, writer->style->phases ? SIZE_MAX : MAX_PHASE_ROWS, &more);

	put_head(writer, table_heads[HISTOGRAM_PHASE], FIGURE_HEADS);
	for (guint i = 0; i < rows->len; i++) {
		const struct phase_row *row = &g_array_index(rows, struct phase_row, i);
		g_autofree char *label = phase_row_label(row);

		put_figures(writer, label, row->histogram);
	}
	if (more) {
		put(writer, "(--phases lists the shorter ones too)");
		end_line(writer);
	}
}

static void put_chart(const struct writer *writer, const struct tally *pauses)
{
	/* A single bar shows nothing that the table of pauses does not. */
	if (length_chart_lines(pauses) < 2)
		return;
	put_head(writer, "PAUSE LENGTH", "");
	put_length_chart(writer, pauses, "#");
}

static void put_rankings(const struct writer *writer, const struct summary *summary)
{
	for (size_t i = 0; i < summary->rankings.count; i++) {
		const struct ranking *row = &summary->rankings.items[i];

		if (!i || g_strcmp0(row->name, row[-1].name) != 0) {
			g_autofree char *head = g_ascii_strup(row->name ? row->name : "", -1);

			put_head(writer, g_strdelimit(head, "_", ' '), "");
		}
		put(writer, "%8" PRIu64 "  ", row->count.value);
		put_last_column(writer, row->label ?: "?");
	}
}

void text_summary(const struct writer *writer, const struct record *record)
{
	const struct summary *summary = &record->summary;
	struct tally pauses = { 0 };

	end_line(writer);
	put_totals(writer, record, tally_merge_all(&pauses, summary, HISTOGRAM_PAUSE));
	put_findings(writer, summary);
	put_heap(writer, summary);
	put_table(writer, summary, HISTOGRAM_PAUSE);
	put_table(writer, summary, HISTOGRAM_TTSP);
	put_counts(writer, summary, COUNT_REQUESTERS);
	put_table(writer, summary, HISTOGRAM_STALL);
	put_chart(writer, &pauses);
	put_table(writer, summary, HISTOGRAM_COLLECTION);
	put_counts(writer, summary, COUNT_COLLECTIONS);
	put_counts(writer, summary, COUNT_GC_REQUESTERS);
	put_counts(writer, summary, COUNT_FAILURES);
	put_counts(writer, summary, COUNT_HUMONGOUS);
	put_phases(writer, summary);
	put_table(writer, summary, HISTOGRAM_STATUS);
	put_table(writer, summary, HISTOGRAM_COMPILE);
	put_rankings(writer, summary);
	put_causes(writer, summary);
	put_allocations(writer, &summary->allocations);
	if (!summary->final)
		end_line(writer);
}
