/* --log and its counts, for each command that traces. */
#ifndef GCTRACE_CLI_LOG_OPTIONS_H
#define GCTRACE_CLI_LOG_OPTIONS_H

#include "output/log/name.h"
#include "runtime/runtime.h"

extern const GOptionEntry log_option_entries[];

/* Sets all but the format; `pattern` is NULL if there is no log. Prints what is wrong. */
bool log_options_given(const struct trace_options *options, const GArray *pids,
		       struct log_settings *out);
/* Checks the name, sets the counts, and makes the user who called sudo the owner. The same. */
bool log_settings_complete(struct log_settings *settings, const char *files, const char *cycles);

#endif
