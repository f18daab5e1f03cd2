/* A temporary file with no name, for what is too large for memory or cannot be read twice. */
#ifndef GCTRACE_REPORT_SPOOL_H
#define GCTRACE_REPORT_SPOOL_H

#include "base/error.h"

#include <stdio.h>

/* It is in memory on a machine with no temporary folder. `what` is for the message: "the trace". */
FILE *spool_open(const char *what, struct error *err);
/* Checks that all was written, and goes back to the start. */
bool spool_finish(FILE *spool, struct error *err);

#endif
