/* The traces whose targets come and go: `-- COMMAND`, `--children` and `--cgroup`. */
#ifndef GCTRACE_SESSION_RUN_H
#define GCTRACE_SESSION_RUN_H

#include "session/selection.h"
#include "session/session.h"

struct run_settings {
	const struct trace_options *options;
	uint64_t duration_ns;
	uint64_t interval_ns;
};

/* Each runs and closes a session that was opened with `follow_processes`. */

/* Traces the command and its descendants. Returns the command's exit status. */
int run_command(struct session *session, char **command, const struct run_settings *settings);
/* Returns the exit status, which is a failure if nothing was traced. */
int run_selection(struct session *session, const struct selection *selection,
		  const struct run_settings *settings);

#endif
