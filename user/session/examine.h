/* Traces whatever a process holds that is not traced yet. It may block, for ever at worst. */
#ifndef GCTRACE_SESSION_EXAMINE_H
#define GCTRACE_SESSION_EXAMINE_H

#include "trace/tracer.h"

enum finding {
	FOUND_NOTHING,
	FOUND_TRACED,
	FOUND_STARTING,
	FOUND_NO_ROOM,
	FOUND_FAULT,
};

/* Not for the main thread. `err` says why, unless all is traced. */
enum finding examine(struct tracer *tracer, struct process *process, struct error *err);

#endif
