/*
 * Measures text in a terminal's columns, and breaks it into lines. It takes what a writer has put:
 * printable UTF-8, with codes for colours and KEPT_SPACE, which a target's text cannot hold.
 */
#ifndef GCTRACE_OUTPUT_TEXT_WRAP_H
#define GCTRACE_OUTPUT_TEXT_WRAP_H

#include <glib.h>

/* Stands for a space at which a line breaks only if the phrase is longer than a line. */
#define KEPT_SPACE '\1'

/* A wide character takes two, and a combining one or a colour none. */
int columns_of(const char *text);
int widest_word(const char *text);
/* The bytes at the start of the text that take no more than `columns`. */
size_t bytes_within(const char *text, int columns);

/*
 * At least one line: the first of `first_columns` at most and the others of `columns`, with plain
 * spaces. It breaks between words, but not in a command, in quotes or between a figure and its
 * unit. Only a word that is longer than a line is split. Free with g_ptr_array_unref().
 */
GPtrArray *wrap(const char *text, int first_columns, int columns);

#endif
