/*
 * Keeps a tracer supplied with the chosen processes. The kernel's events tell of new ones, and a
 * thread scans for what has no event, such as a library that is loaded later. Each process that is
 * new or has changed goes to a worker. A worker that hangs on a process is replaced.
 */
#ifndef GCTRACE_SESSION_DISCOVERY_H
#define GCTRACE_SESSION_DISCOVERY_H

#include "inject/launcher.h"
#include "session/missed.h"
#include "session/selection.h"

struct discovery;

/* Readies gctrace for many targets. A command that it starts after this inherits the limits. */
void discovery_prepare(const struct trace_options *options);
/* The selection must outlive it. With a launcher, new processes are held until they are probed. */
struct discovery *discovery_start(struct tracer *tracer, const struct selection *selection,
				  struct launcher *launcher, struct error *err);
/*
 * After main_calls_end(). `missed` may be NULL. False if a worker hangs: it may yet use the tracer,
 * so keep that.
 */
bool discovery_stop(struct discovery *discovery, struct missed *missed);

/* For the launcher's callback. The process is examined, and then resumed. */
void discovery_hold(struct discovery *discovery, pid_t pid, bool maybe_loading);
/* Has a process looked at again, as after an exec. */
void discovery_recheck(struct discovery *discovery, pid_t pid);

/* How many of the chosen processes are alive; at least 1 until they have been listed. */
unsigned int discovery_process_count(struct discovery *discovery);
struct missed discovery_missed(struct discovery *discovery);
/* Visits the processes that should be traced and are not, and counts them. `visit` may be NULL. */
unsigned int discovery_each_untraced(struct discovery *discovery,
				     void (*visit)(pid_t pid, const char *reason, void *context),
				     void *context);

#endif
