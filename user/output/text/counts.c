#include "output/text/counts.h"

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

void put_counts(const struct writer *writer, const struct summary *summary, enum count_table table)
{
	size_t count = summary->counts[table].count;
	size_t shown = tables[table].by_thread ? MIN(count, MAX_THREAD_ROWS) : count;

	if (count)
		put_head(writer, tables[table].head, "   COUNT    TOTAL");
	for (size_t i = 0; i < shown; i++) {
		const struct count_row *row = &summary->counts[table].items[i];
		g_autofree char *label = label_of(row, tables[table].by_thread);

		put_column(writer, label, LABEL_WIDTH);
		put(writer, "%8" PRIu64 " %8s", row->count.value,
		    row->bytes.known ? SIZE(row->bytes) : DURATION(row->sum_ns));
		end_line(writer);
	}
	if (shown < count) {
		put(writer, "(and %zu more, which --json lists)", count - shown);
		end_line(writer);
	}
}
