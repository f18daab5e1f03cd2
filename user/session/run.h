/* `gctrace -- COMMAND`: traces each runtime that the command starts, from before its first GC. */
#ifndef GCTRACE_SESSION_RUN_H
#define GCTRACE_SESSION_RUN_H

#include "session/session.h"

#define RUN_MAX_TARGETS 16

/* Runs and closes an open session. Returns the command's exit status. */
int run_traced(struct session *session, char **command, uint64_t duration_ns, uint64_t interval_ns);

#endif
