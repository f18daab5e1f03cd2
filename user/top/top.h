/*
 * `gctrace top`: a session with discovery, whose records fill a roster. The main thread composes
 * frames of that, and the screen's thread draws them.
 */
#ifndef GCTRACE_TOP_TOP_H
#define GCTRACE_TOP_TOP_H

#include "session/selection.h"

struct top_config {
	struct selection selection;
	struct tracer_config tracer;
	/* Each is 0 for the default. */
	uint64_t duration_ns;
	uint64_t interval_ns;
};

/* Returns the exit status. */
int top_run(struct top_config *config);

#endif
