/* Loading the JVMTI agent into a running JVM, for --agent and `roots`. Errors omit the pid. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_AGENT_LOAD_H
#define GCTRACE_RUNTIME_HOTSPOT_AGENT_LOAD_H

#include "runtime/runtime.h"

/* The HotSpot JVM among a process's instances, or NULL. The rest take what this returns. */
struct instance *agent_host(const GPtrArray *instances, struct error *err);
/* Whether the agent could be loaded safely. Waits a few seconds for a JVM that is starting. */
bool agent_can_load(const struct instance *host, struct error *err);

/* Turns the agent's events on, unless they are. Both check first, and say what they load. */
bool agent_start(const struct instance *host, struct error *err);
/* A RECORD_ROOTS, or NULL. It stops the JVM meanwhile, and turns no event on. */
struct record *agent_count_roots(const struct instance *host, struct error *err);

/* Has every JVM that gctrace starts from now on load the agent as it starts. */
bool agent_pass_to_children(struct error *err);

#endif
