/* The allocations of saved logs as folded stacks, which flame graph tools read. */
#ifndef GCTRACE_REPORT_FOLDED_H
#define GCTRACE_REPORT_FOLDED_H

#include "base/error.h"

#include <glib.h>

/*
 * Appends a line for each stack of the struct target_report: its frames from the root, its class
 * and its bytes. Fails if none of the targets has samples.
 */
bool folded_stacks(const GPtrArray *targets, GString *out, struct error *err);

#endif
