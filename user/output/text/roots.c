#include "output/text/roots.h"

#include <inttypes.h>

static void put_count(const struct writer *writer, const char *label, struct maybe count)
{
	put_labelled(writer, label, "%9" PRIu64, count.value);
	end_line(writer);
}

static void put_kinds(const struct writer *writer, const char *head, const struct kind_counts *list)
{
	put_head(writer, head, "    COUNT");
	for (size_t i = 0; i < list->kinds.count; i++)
		put_count(writer, list->kinds.items[i].kind, list->kinds.items[i].count);
	put_count(writer, "total", list->total);
}

void text_roots(const struct writer *writer, const struct record *record)
{
	const struct root_counts *counts = &record->root_counts;

	set_colour(writer, COLOUR_BOLD);
	put(writer, "pid %" PRIu64 "  counted in %s", record->pid.value,
	    DURATION(counts->duration_ns));
	set_colour(writer, COLOUR_PLAIN);
	end_line(writer);
	put_kinds(writer, "ROOTS", &counts->roots);
	put_kinds(writer,
		  counts->truncated ? "THE FIRST REFERENCES FROM THEM" : "ALL REFERENCES FROM THEM",
		  &counts->references);
}
