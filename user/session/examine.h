/*
 * Looks for runtimes in one process, and has the tracer take on each that is not traced yet. It
 * reads the process and its files, so it may block, for ever at worst: discovery's workers call it.
 */
#ifndef GCTRACE_SESSION_EXAMINE_H
#define GCTRACE_SESSION_EXAMINE_H

#include "trace/tracer.h"

#define OUT_OF_DESCRIPTORS                                                                         \
	"gctrace is out of file descriptors; raise its limit (ulimit -n, LimitNOFILE=)"

enum outcome {
	OUTCOME_GONE,
	OUTCOME_NO_RUNTIME,
	OUTCOME_TRACED,
	OUTCOME_STARTING, /* its loader or its runtime is */
	OUTCOME_NO_ROOM,  /* no slot or no descriptors, which may change soon */
	OUTCOME_FAILED,
};

struct examination {
	pid_t pid;
	uint64_t identity;    /* a fingerprint's */
	bool wait_for_loader; /* or a runtime could be attached without a library of its own */

	/* What was found, also in a process that has gone since. */
	bool has_runtime;
	bool is_traced;
	bool survives_fork; /* the runtime goes on working in a forked child */
	struct error err;   /* why, unless all is traced */
};

/* Not for the main thread. */
enum outcome examine(struct tracer *tracer, struct examination *examination);

#endif
