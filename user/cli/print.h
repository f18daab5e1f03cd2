/* Standard output, for the commands that print a few records and end. */
#ifndef GCTRACE_CLI_PRINT_H
#define GCTRACE_CLI_PRINT_H

#include "model/record.h"

/* An array that owns its records. */
GPtrArray *records_new(void);
/* Returns the exit status. */
int print_records(const GPtrArray *records, bool json);

/* The exit status after writing failed with this errno, or 0. Prints the reason for a failure. */
int output_status(int failure);

#endif
