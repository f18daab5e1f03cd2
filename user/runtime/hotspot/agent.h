/*
 * The JVMTI agent as one more source of a JVM's probes, after its symbols and its USDT notes.
 * It is never a target of its own beside the JVM, so a pause counts once.
 */
#ifndef GCTRACE_RUNTIME_HOTSPOT_AGENT_H
#define GCTRACE_RUNTIME_HOTSPOT_AGENT_H

#include "jvmti/agent_state.h"
#include "runtime/hotspot/jvm.h"

/* One copy of the agent in a process, and its state when it was read. */
struct agent {
	struct image *image;
	struct agent_state state;
};

/* An array of struct agent: those whose layout this gctrace knows. */
GArray *agents_read(struct process *process);
/* One whose events are on, or NULL. */
const struct agent *agents_started(const GArray *agents);

/*
 * Adds the agent's pauses if the plan has none, and then, or with --agent, its other events.
 * Returns whether the plan has pauses now. If not, `err` gains the way out.
 */
bool agent_plan(const struct planning *planning, bool has_pauses, struct error *err);
/* NULL unless it is the agent's event. */
struct record *agent_decode(struct instance *instance, const void *event, size_t size);

#endif
