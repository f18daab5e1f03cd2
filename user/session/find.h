/* From the pids on the command line to the runtimes in those processes. */
#ifndef GCTRACE_SESSION_FIND_H
#define GCTRACE_SESSION_FIND_H

#include "runtime/runtime.h"

/* At least one, or NULL. Waits a few seconds for one that is starting. The error omits the pid. */
GPtrArray *find_ready(pid_t pid, struct error *err);

/*
 * Appends them to `found`, planned, after loading the agent if the options ask for it. Fails if
 * a process has none that can be traced, and prints the reason for one that is left out.
 */
bool find_planned(const GArray *pids, const struct trace_options *options, GPtrArray *found,
		  struct error *err);

#endif
