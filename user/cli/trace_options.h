/* The options that the tracing commands share, checked. Each function prints what is wrong. */
#ifndef GCTRACE_CLI_TRACE_OPTIONS_H
#define GCTRACE_CLI_TRACE_OPTIONS_H

#include "cli/options.h"
#include "output/log/name.h"
#include "runtime/runtime.h"

/* Has the file of --btf used, if need be. trace_options_given() does that too. */
bool btf_option_given(const struct options *given);
bool trace_options_given(const struct options *given, struct trace_options *out);
/* `pattern` is NULL if there is no log. `pids` are those of -p, for %pid. */
bool log_options_given(const struct options *given, const GArray *pids, struct log_settings *out);
/* Checks the name, sets the limits, and makes the user who called sudo the owner. */
bool log_settings_complete(struct log_settings *settings, const char *files, const char *cycles,
			   const char *size);

#endif
