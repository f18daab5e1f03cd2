/*
 * HotSpot's attach mechanism. It acts on the process.
 *
 * Where a JVM has no attach socket, it is sent SIGQUIT, which kills a process that has no handler.
 * The caller makes sure that it is an initialised HotSpot JVM that allows attaching.
 */
#ifndef GCTRACE_INJECT_JVM_ATTACH_H
#define GCTRACE_INJECT_JVM_ATTACH_H

#include "process/process.h"

#include <signal.h>

/* Whether attaching would do no harm. `signal_is_jvms` is false if the JVM leaves SIGQUIT alone. */
bool jvm_attach_check(const struct process *process, bool signal_is_jvms, struct error *err);

/* Blocks the signals that end gctrace, so that it can tidy up first. One still ends a load. */
void jvm_attach_defer_signals(sigset_t *before);

/*
 * Checks again, and asks the JVM to load the agent at `path`, as the JVM sees it. The reply's form
 * differs between JDKs, so the caller looks for the agent to learn whether it did. Returns the
 * reply, for a message, or NULL if there was none. Free with g_free().
 */
char *jvm_attach_load(const struct process *process, bool signal_is_jvms, const char *path,
		      const char *options, struct error *err);

#endif
