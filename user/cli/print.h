/* Standard output, for the commands that print a little and end. */
#ifndef GCTRACE_CLI_PRINT_H
#define GCTRACE_CLI_PRINT_H

#include "output/format.h"

/* The width and the colour that suit it now. */
struct style stdout_style(void);

/* Both return the exit status. */
int print_text(const char *text);
/* `heading` goes first, unless it is NULL. */
int print_records(const struct format *format, const char *heading, const GPtrArray *records);

#endif
