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
	OUTCOME_STARTING,
	OUTCOME_NO_ROOM, /* no slot or no descriptors, which may change soon */
	OUTCOME_FAILED,
};

/* Not for the main thread. `identity` is a fingerprint's. `err` says why, unless all is traced. */
enum outcome examine(struct tracer *tracer, pid_t pid, uint64_t identity, struct error *err);

#endif
