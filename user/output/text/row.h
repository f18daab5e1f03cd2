/* The columns that a trace's lines share, laid out for the style's width. */
#ifndef GCTRACE_OUTPUT_TEXT_ROW_H
#define GCTRACE_OUTPUT_TEXT_ROW_H

#include "output/text/writer.h"

struct row {
	const char *gc_ids;
	const char *event;
	struct maybe domain;
	struct maybe stopped_ns;
	struct maybe ttsp_ns;
	const struct collection *first; /* for the heap before */
	const struct collection *last;	/* and after */
};

void put_column_heads(const struct writer *writer);
/*
 * Ends a line that holds only the text of the last column, WHY, by putting the others before it.
 * A pause's first phrase stays on that line. Whatever else has no room goes on the lines below.
 */
void end_row(const struct writer *writer, const struct record *record, const struct row *row);

#endif
