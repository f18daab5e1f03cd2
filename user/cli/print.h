/* Standard output, for the commands that print a little and end. Both return the exit status. */
#ifndef GCTRACE_CLI_PRINT_H
#define GCTRACE_CLI_PRINT_H

#include "output/format.h"

int print_text(const char *text);
/* `heading` goes first, unless it is NULL. */
int print_records(const struct format *format, const char *heading, const GPtrArray *records);

#endif
