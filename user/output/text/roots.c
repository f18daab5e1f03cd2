/* The tables of `gctrace roots`. */
#include "output/text/text.h"

#include <inttypes.h>

static void put_count(const struct page *page, const char *label, struct maybe count)
{
	put_column(page, label, LABEL_WIDTH);
	put(page, "%9" PRIu64, count.value);
	end_line(page);
}

static void put_kinds(const struct page *page, const char *head, const struct kind_counts *list)
{
	put_head(page, head, "    COUNT");
	for (size_t i = 0; i < list->kinds.count; i++)
		put_count(page, list->kinds.items[i].kind, list->kinds.items[i].count);
	put_count(page, "total", list->total);
}

void text_roots(const struct page *page, const struct record *record)
{
	const struct root_counts *counts = &record->root_counts;

	set_colour(page, COLOUR_BOLD);
	put(page, "pid %" PRIu64 "  counted in %s", record->pid.value,
	    DURATION(counts->duration_ns));
	set_colour(page, COLOUR_PLAIN);
	end_line(page);
	put_kinds(page, "ROOTS", &counts->roots);
	put_kinds(page,
		  counts->truncated ? "THE FIRST REFERENCES FROM THEM" : "ALL REFERENCES FROM THEM",
		  &counts->references);
}
