/* Records as text for a person. text.c has the entry point; the rest is shared by text_*.c. */
#ifndef GCTRACE_OUTPUT_TEXT_TEXT_H
#define GCTRACE_OUTPUT_TEXT_TEXT_H

#include "output/output.h"

#include <gctrace/translate.h>

void text_lines(const struct format *format, const struct record *record, GString *out);

struct page {
	const struct format *format;
	GString *out;
};

/* printf, with whatever a terminal would act on spelt out. All text goes through it. */
void put(const struct page *page, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Pads to `width` columns, or beyond if the text is longer, and adds a gap. */
void put_column(const struct page *page, const char *text, int width);
/* Drops trailing spaces and starts a new line. */
void end_line(const struct page *page);

enum colour {
	COLOUR_PLAIN = 0,
	COLOUR_BOLD = 1,
	COLOUR_DIM = 2,
	COLOUR_RED = 31,
	COLOUR_YELLOW = 33
};
void set_colour(const struct page *page, enum colour colour);

#define DETAIL_INDENT "                      "
#define LABEL_WIDTH 40

/* A table's head in a summary: an empty line, a label and the other columns. */
void put_head(const struct page *page, const char *head, const char *columns);

/* A short text by value, so that several can be arguments of one put(). */
struct words {
	char text[GCTRANSLATE_MAX];
};

/* Empty if the value is not known. */
struct words words_of(translate_fn translate, struct maybe value);
#define DURATION(value) (words_of(gctranslate_duration, value).text)
#define SIZE(value) (words_of(gctranslate_size, value).text)

/* "cset_regions 12, bytes_copied 3.10M, ..." after `lead`, as a line, if any field is known. */
void put_evacuation(const struct page *page, const char *lead, const struct maybe *figures);

/* The last column of a pause's line, and any lines below it. */
void put_why(const struct page *page, const struct pause *pause);
/* The causes of a summary, ranked, and its advice. */
void put_causes(const struct page *page, const struct summary *summary);

void text_description(const struct page *page, const struct record *record);
void text_column_heads(const struct page *page);
void text_event(const struct page *page, const struct record *record);
void text_roots(const struct page *page, const struct record *record);
void text_summary(const struct page *page, const struct record *record);

#endif
