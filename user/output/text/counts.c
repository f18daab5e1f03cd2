#include "output/text/counts.h"

#include "model/histogram.h"

#include <inttypes.h>

#define MAX_THREAD_ROWS 10

static const struct {
	const char *head;
	bool by_thread;
} tables[COUNT_TABLES] = {
	[COUNT_COLLECTIONS] = { "COLLECTION BY CAUSE", false },
	[COUNT_FAILURES] = { "FAILURE", false },
	[COUNT_REQUESTERS] = { "PAUSE THAT IS NOT FOR GC", true },
	[COUNT_HUMONGOUS] = { "HUMONGOUS ALLOCATION THAT STARTED A GC", true },
	[COUNT_GC_REQUESTERS] = { "COLLECTION THAT A THREAD ASKED FOR", true },
};

static char *label_of(const struct count_row *row, bool by_thread)
{
	GString *label = g_string_new(row->kind ?: row->operation);

	if (row->cause)
		g_string_append_printf(label, by_thread ? "%s" : " (%s)", row->cause);
	if (by_thread && row->thread)
		g_string_append_printf(label, " by \"%s\"", row->thread);
	else if (by_thread)
		g_string_append(label, " by other threads");
	if (!label->len)
		g_string_append(label, "(unnamed)");
	return g_strchug(g_string_free(label, FALSE));
}

static bool counts_the_same(const struct count_row *row, const struct histogram *collections)
{
	return histogram_is(collections, HISTOGRAM_COLLECTION) &&
	       !g_strcmp0(row->kind, collections->label) &&
	       row->count.value == collections->count.value;
}

const char *only_cause(const struct summary *summary, const struct histogram *collections)
{
	for (size_t i = 0; i < summary->counts[COUNT_COLLECTIONS].count; i++)
		if (counts_the_same(&summary->counts[COUNT_COLLECTIONS].items[i], collections))
			return summary->counts[COUNT_COLLECTIONS].items[i].cause;
	return NULL;
}

bool repeats_a_pause(const struct summary *summary, const char *name, struct maybe count,
		     struct maybe sum_ns)
{
	for (size_t i = 0; name && i < summary->histograms.count; i++) {
		const struct histogram *pauses = &summary->histograms.items[i];

		if (histogram_is(pauses, HISTOGRAM_PAUSE) && pauses->label &&
		    !g_ascii_strcasecmp(pauses->label, name) &&
		    pauses->count.value == count.value && pauses->sum_ns.value == sum_ns.value)
			return true;
	}
	return false;
}

static bool is_news(const struct summary *summary, enum count_table table,
		    const struct count_row *row)
{
	if (!row->count.value)
		return false;
	if (table == COUNT_REQUESTERS || table == COUNT_GC_REQUESTERS)
		return row->thread != NULL;
	if (table != COUNT_COLLECTIONS)
		return true;
	for (size_t i = 0; i < summary->histograms.count; i++)
		if (counts_the_same(row, &summary->histograms.items[i]))
			return false;
	return !repeats_a_pause(summary, row->cause, row->count, row->sum_ns);
}

static bool says_something(const struct summary *summary, enum count_table table)
{
	for (size_t i = 0; i < summary->counts[table].count; i++)
		if (is_news(summary, table, &summary->counts[table].items[i]))
			return true;
	return false;
}

void put_counts(const struct writer *writer, const struct summary *summary, enum count_table table)
{
	size_t count = summary->counts[table].count;
	size_t shown = tables[table].by_thread ? MIN(count, MAX_THREAD_ROWS) : count;

	if (!says_something(summary, table))
		return;
	put_head(writer, tables[table].head, "   COUNT    TOTAL");
	for (size_t i = 0; i < shown; i++) {
		const struct count_row *row = &summary->counts[table].items[i];
		g_autofree char *label = label_of(row, tables[table].by_thread);

		put_labelled(writer, label, "%8" PRIu64 " %8s", row->count.value,
			     row->bytes.known ? SIZE(row->bytes) : DURATION(row->sum_ns));
		end_line(writer);
	}
	if (shown < count) {
		put(writer, "(and %zu more, which --json lists)", count - shown);
		end_line(writer);
	}
}
