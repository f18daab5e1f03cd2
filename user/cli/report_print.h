/* What `gctrace report` writes to standard output. */
#ifndef GCTRACE_CLI_REPORT_PRINT_H
#define GCTRACE_CLI_REPORT_PRINT_H

#include "cli/report_read.h"
#include "report/listing.h"

/*
 * The events, unless `listing` is NULL, and then the comparisons or else the targets' summaries.
 * Returns the exit status.
 */
int report_print(const struct reading *reading, struct listing *listing);

#endif
