/* From the pids on the command line to the runtimes in those processes. */
#ifndef GCTRACE_CLI_FIND_H
#define GCTRACE_CLI_FIND_H

#include "runtime/runtime.h"

/*
 * Appends them to `found`, planned. Waits a few seconds for one that is still starting. Fails if
 * a process has none that can be traced, and prints the reason for one that is left out.
 */
bool find_planned(const GArray *pids, const struct trace_options *options, GPtrArray *found,
		  struct error *err);

#endif
