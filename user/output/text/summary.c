#include "output/text/summary.h"

#include "base/clock.h"
#include "model/histogram.h"
#include "output/schema.h"
#include "output/text/evacuation.h"
#include "output/text/why.h"

#include <inttypes.h>

#define BAR_WIDTH 40
#define MAX_PHASE_ROWS 12
#define OCTAVES (BUCKET_COUNT / BUCKET_STEPS)

static const char *const table_heads[HISTOGRAM_KIND_END] = {
	[HISTOGRAM_PAUSE] = "PAUSE",
	[HISTOGRAM_STALL] = "STALL (one thread)",
	[HISTOGRAM_COLLECTION] = "COLLECTION",
	[HISTOGRAM_PHASE] = "PHASE",
	[HISTOGRAM_STATUS] = "CONCURRENT STATUS",
	[HISTOGRAM_COMPILE] = "COMPILATION",
};

static void put_totals(const struct writer *writer, const struct record *record, uint64_t pauses)
{
	const struct summary *summary = &record->summary;
	struct tally stalled = { 0 };
	uint64_t stalls = tally_merge_all(&stalled, summary, HISTOGRAM_STALL);
	const char *before = " (";

	set_colour(writer, COLOUR_BOLD);
	if (writer->style->pids)
		put(writer, "pid %" PRIu64 ": ", record->pid.value);
	if (writer->style->runtime)
		put(writer, "%s: ", writer->style->runtime);
	put(writer, "%s traced, stopped %s (%.3g%%), %" PRIu64 " pause%s",
	    DURATION(summary->traced_ns), DURATION(summary->stopped_ns),
	    100.0 * (double)summary->stopped_ns.value / (double)MAX(summary->traced_ns.value, 1),
	    pauses, pauses == 1 ? "" : "s");
	if (stalls)
		put(writer, ", threads stalled %s in %" PRIu64 " stall%s",
		    DURATION(known(stalled.sum_ns)), stalls, stalls == 1 ? "" : "s");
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
}

static void put_figures(const struct writer *writer, const struct histogram *histogram)
{
	const char *name = histogram->label ? histogram->label : "(unnamed)";
	g_autofree char *label = g_strdup_printf("%s%s%s", histogram->level.value ? "- " : "", name,
						 histogram->concurrent ? " (concurrent)" : "");

	put_column(writer, histogram_is(histogram, HISTOGRAM_TTSP) ? "- time to safepoint" : label,
		   LABEL_WIDTH);
	put(writer, "%8" PRIu64 " %8s %8s %8s %8s", histogram->count.value,
	    DURATION(histogram->p50_ns), DURATION(histogram->p99_ns), DURATION(histogram->max_ns),
	    DURATION(histogram->sum_ns));
	end_line(writer);
}

static void put_table(const struct writer *writer, const struct summary *summary,
		      enum histogram_kind kind)
{
	size_t rows = 0;

	for (size_t i = 0; i < summary->histograms.count; i++) {
		if (!histogram_is(&summary->histograms.items[i], kind))
			continue;
		if (!rows++ && table_heads[kind])
			put_head(writer, table_heads[kind],
				 "   COUNT      P50      P99      MAX    TOTAL");
		if (kind == HISTOGRAM_PHASE && rows > MAX_PHASE_ROWS && !writer->style->phases) {
			put(writer, "(--phases lists the shorter ones too)");
			end_line(writer);
			return;
		}
		put_figures(writer, &summary->histograms.items[i]);
	}
}

static void put_chart(const struct writer *writer, const struct tally *pauses)
{
	uint64_t counts[OCTAVES] = { 0 }, most = 0;
	unsigned int first = OCTAVES, last = 0;

	for (unsigned int i = 0; i < BUCKET_COUNT; i++) {
		unsigned int octave = i / BUCKET_STEPS;

		if (!pauses->counts[i])
			continue;
		counts[octave] += pauses->counts[i];
		most = MAX(most, counts[octave]);
		first = MIN(first, octave);
		last = octave;
	}
	if (!most)
		return;
	put_head(writer, "PAUSE LENGTH", "");
	for (unsigned int octave = first; octave <= last; octave++) {
		uint64_t lower_ns = octave ? bucket_upper_ns(octave * BUCKET_STEPS - 1) : 0;
		uint64_t upper_ns = bucket_upper_ns((octave + 1) * BUCKET_STEPS - 1);
		size_t length = (size_t)((double)counts[octave] / (double)most * BAR_WIDTH);
		g_autofree char *bar = g_strnfill(counts[octave] ? MAX(length, 1) : 0, '#');

		put(writer, "%7s - %-7s %8" PRIu64 "  %s", DURATION(known(lower_ns)),
		    DURATION(known(upper_ns)), counts[octave], bar);
		end_line(writer);
	}
}

static void put_rate(const struct writer *writer, const char *what, struct maybe bytes,
		     struct maybe over_ns)
{
	if (!bytes.known || !over_ns.value)
		return;

	double rate = (double)bytes.value * NS_PER_S / (double)over_ns.value;

	put(writer, "%s %s/s (%s in all)", what, SIZE(known((uint64_t)MIN(rate, 0x1p63))),
	    SIZE(bytes));
	end_line(writer);
}

static void put_sums(const struct writer *writer, const struct summary *summary)
{
	const struct maybe *figures = summary->figures;

	for (unsigned int i = 0; i < FIGURE_COUNT; i++) {
		if (figures[i].known) {
			end_line(writer);
			break;
		}
	}
	put_rate(writer, "allocation rate", figures[FIGURE_ALLOCATED_BYTES],
		 figures[FIGURE_ALLOCATION_NS]);
	put_rate(writer, "promotion rate", figures[FIGURE_PROMOTED_BYTES], summary->traced_ns);
	if (figures[FIGURE_OBJECTS_COLLECTED].known) {
		put(writer, "%" PRIu64 " objects collected",
		    figures[FIGURE_OBJECTS_COLLECTED].value);
		end_line(writer);
	}
	put_evacuation(writer, "evacuation: ", figures);
}

static void put_rankings(const struct writer *writer, const struct summary *summary)
{
	for (size_t i = 0; i < summary->rankings.count; i++) {
		const struct ranking *row = &summary->rankings.items[i];

		if (!i || g_strcmp0(row->name, row[-1].name) != 0) {
			g_autofree char *head = g_ascii_strup(row->name ? row->name : "", -1);

			put_head(writer, g_strdelimit(head, "_", ' '), "");
		}
		put(writer, "%8" PRIu64 "  %s", row->count.value, row->label ? row->label : "?");
		end_line(writer);
	}
}

void text_summary(const struct writer *writer, const struct record *record)
{
	const struct summary *summary = &record->summary;
	struct tally pauses = { 0 };

	end_line(writer);
	put_totals(writer, record, tally_merge_all(&pauses, summary, HISTOGRAM_PAUSE));
	put_table(writer, summary, HISTOGRAM_PAUSE);
	put_table(writer, summary, HISTOGRAM_TTSP);
	put_table(writer, summary, HISTOGRAM_STALL);
	put_chart(writer, &pauses);
	put_table(writer, summary, HISTOGRAM_COLLECTION);
	put_table(writer, summary, HISTOGRAM_PHASE);
	put_table(writer, summary, HISTOGRAM_STATUS);
	put_table(writer, summary, HISTOGRAM_COMPILE);
	put_sums(writer, summary);
	put_rankings(writer, summary);
	put_causes(writer, summary);
	if (!summary->final)
		end_line(writer);
}
