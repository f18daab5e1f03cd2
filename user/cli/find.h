/* From a pid on the command line to the runtimes in that process. */
#ifndef GCTRACE_CLI_FIND_H
#define GCTRACE_CLI_FIND_H

#include "runtime/runtime.h"

/*
 * Appends them to `found`, planned. Waits a few seconds for one that is still starting. Fails if
 * none can be traced, and prints the reason for one that is left out. Errors name the pid.
 */
bool find_planned(pid_t pid, const struct trace_options *options, GPtrArray *found,
		  struct error *err);

#endif
