/* Traces whatever a process holds that is not traced yet. It may block, for ever at worst. */
#ifndef GCTRACE_SESSION_EXAMINE_H
#define GCTRACE_SESSION_EXAMINE_H

#include "trace/tracer.h"

enum outcome {
	OUTCOME_NO_RUNTIME,
	OUTCOME_TRACED,
	OUTCOME_STARTING,
	OUTCOME_NO_ROOM,
	OUTCOME_FAILED,
};

/* Not for the main thread. `err` says why, unless all is traced. */
enum outcome examine(struct tracer *tracer, struct process *process, struct error *err);

#endif
