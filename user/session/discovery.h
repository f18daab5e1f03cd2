/*
 * Keeps a tracer supplied with the chosen processes. One thread scans over them, and hands those
 * that are new or have loaded code to a worker. A worker that hangs on a process is replaced.
 */
#ifndef GCTRACE_SESSION_DISCOVERY_H
#define GCTRACE_SESSION_DISCOVERY_H

#include "trace/tracer.h"

/* With neither, every process. */
struct selection {
	const GPtrArray *processes; /* struct process */
	const char *cgroup;	    /* its folder */
};

struct discovery;

/* The selection must outlive it. */
struct discovery *discovery_start(struct tracer *tracer, const struct selection *selection);
/*
 * In a shutdown, after main_calls_end(). False if a worker hangs: it may yet use the tracer, so
 * keep that.
 */
bool discovery_stop(struct discovery *discovery);

/* Has a process looked at again, as after an exec. */
void discovery_recheck(struct discovery *discovery, pid_t pid);
/* Visits the processes that should be traced and are not, and counts them. `visit` may be NULL. */
unsigned int discovery_each_untraced(struct discovery *discovery,
				     void (*visit)(pid_t pid, const char *reason, void *context),
				     void *context);

#endif
