/*
 * Appends text for a terminal: columns, colour, and a target's strings made safe to print.
 * A line is put piece by piece, and wrapped to the style's width when it is ended.
 */
#ifndef GCTRACE_OUTPUT_TEXT_WRITER_H
#define GCTRACE_OUTPUT_TEXT_WRITER_H

#include "model/words.h"
#include "output/style.h"

struct writer {
	const struct style *style;
	GString *out;
};

/* The columns that any text takes once it is made printable. */
int text_width(const char *text);
/* Any text, made printable, and cut to end in "..." if it is wider. Free with g_free(). */
char *text_fit(const char *text, int columns);

/* The columns that a line may take, and those that the line at hand has taken. */
int line_width(const struct writer *writer);
int line_column(const struct writer *writer);

/* printf, with whatever a terminal would act on spelt out. All text goes through it. */
void put(const struct writer *writer, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* The same for a phrase that is not to be broken across lines. The line must be ended. */
void put_phrase(const struct writer *writer, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Pads to `width` columns, or beyond if the text is longer, and adds a gap. */
void put_column(const struct writer *writer, const char *text, int width);
/* Pads the line to `column`, with at least `gap` spaces. */
void pad_to(const struct writer *writer, int column, int gap);

/* Starts a new line. What was too wide goes on further lines, from the column `indent`. */
void end_wrapped(const struct writer *writer, int indent);
/* The same, indented by HANGING_INDENT more than the line itself. */
void end_line(const struct writer *writer);
#define HANGING_INDENT 4
/* Ends a line with a text that is wrapped within its own column. */
void put_last_column(const struct writer *writer, const char *text);
/* An indent, or less in a window so narrow that it would leave no room for the text. */
int indent_within(const struct writer *writer, int indent);
/* Removes the line at hand and returns it, to be laid out by wrap.h. Free with g_free(). */
char *take_line(const struct writer *writer);

enum colour {
	COLOUR_PLAIN = 0,
	COLOUR_BOLD = 1,
	COLOUR_DIM = 2,
	COLOUR_RED = 31,
	COLOUR_YELLOW = 33
};
void set_colour(const struct writer *writer, enum colour colour);

#define DETAIL_INDENT "                    "
#define DETAIL_COLUMN ((int)sizeof(DETAIL_INDENT) - 1)
#define LABEL_WIDTH 40

/* A table's head in a summary: an empty line, a label and the other columns. */
void put_head(const struct writer *writer, const char *head, const char *columns);
/*
 * One of its rows, which the caller ends. The figures are as wide as the head's columns. They go
 * on the next line if the label leaves no room for them.
 */
void put_labelled(const struct writer *writer, const char *label, const char *figures, ...)
	__attribute__((format(printf, 3, 4)));

#endif
