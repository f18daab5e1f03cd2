/* A target's text may hold any bytes. These two keep it text. Free the results with g_free(). */
#ifndef GCTRACE_BASE_PRINTABLE_H
#define GCTRACE_BASE_PRINTABLE_H

#include <stddef.h>

/* Up to `size` bytes or the first NUL, as valid UTF-8: the form of every string in a record. */
char *valid_text(const char *bytes, size_t size);

/* For a terminal: control and direction-changing characters are spelt out, as in \x1b. */
char *printable(const char *text);

#endif
