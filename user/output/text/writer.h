/* Appends text for a terminal: columns, colour, and a target's strings made safe to print. */
#ifndef GCTRACE_OUTPUT_TEXT_WRITER_H
#define GCTRACE_OUTPUT_TEXT_WRITER_H

#include "model/words.h"
#include "output/style.h"

struct writer {
	const struct style *style;
	GString *out;
};

/* printf, with whatever a terminal would act on spelt out. All text goes through it. */
void put(const struct writer *writer, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Pads to `width` columns, or beyond if the text is longer, and adds a gap. */
void put_column(const struct writer *writer, const char *text, int width);
/* Drops trailing spaces and starts a new line. */
void end_line(const struct writer *writer);

enum colour {
	COLOUR_PLAIN = 0,
	COLOUR_BOLD = 1,
	COLOUR_DIM = 2,
	COLOUR_RED = 31,
	COLOUR_YELLOW = 33
};
void set_colour(const struct writer *writer, enum colour colour);

#define DETAIL_INDENT "                      "
#define LABEL_WIDTH 40

/* A table's head in a summary: an empty line, a label and the other columns. */
void put_head(const struct writer *writer, const char *head, const char *columns);

#endif
