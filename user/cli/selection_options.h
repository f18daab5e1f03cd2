/* How `serve` and `top` are told which processes to trace. Each function prints what is wrong. */
#ifndef GCTRACE_CLI_SELECTION_OPTIONS_H
#define GCTRACE_CLI_SELECTION_OPTIONS_H

#include "cli/options.h"
#include "session/selection.h"

/* Those of -p and the operands after it, as in `-p $(pidof java)`. */
bool selection_pids_given(const struct options *given, GArray *pids);
/* Checks --children, and sets `max_targets` and `max_hits_per_s`. */
bool selection_limits_given(const struct options *given, const GArray *pids,
			    struct tracer_config *tracer);
/* Finds the processes or the cgroup. Call it once; the result lasts until the exit. */
bool selection_open(const struct options *given, const GArray *pids, struct selection *out);

#endif
