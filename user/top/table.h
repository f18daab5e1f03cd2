/* top's table, laid out for a width. Where one line is too narrow for an entry, it gets two. */
#ifndef GCTRACE_TOP_TABLE_H
#define GCTRACE_TOP_TABLE_H

#include "output/text/writer.h"
#include "top/columns.h"

struct table {
	const struct showing *showing;
	int lines; /* for each entry, and for the heads */
	struct place {
		int line;
		int start;
		int width; /* 0 if the column is left out */
	} places[COLUMN_COUNT];
};

/* For an array of struct entry. */
struct table table_lay_out(const GPtrArray *entries, const struct showing *showing, int width);
/* With `marks_order`, the head of the column that is sorted by says so. */
void table_put_heads(const struct writer *writer, const struct table *table, bool marks_order);
void table_put_entry(const struct writer *writer, const struct table *table,
		     const struct entry *entry, bool is_selected);

#endif
