/* --stacks: the Java stack of the thread that asked for each collection. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_STACKS_H
#define GCTRACE_RUNTIME_HOTSPOT_STACKS_H

#include "runtime/hotspot/jvm.h"

/* Adds the probe and sets the JVM's `stacks` if the option is given, or says why it cannot. */
void stacks_plan(const struct planning *planning);

/* Reads the JVM's memory. */
GPtrArray *stacks_unwind(const struct jvm *jvm, const struct stack_event *copy);
/* Keeps the frames, which may be NULL, for the event's collection. That comes later. */
void stacks_take(struct stacks *stacks, const struct stack_event *copy, uint64_t time_ns,
		 GPtrArray *frames);

/* These do nothing if `stacks` is NULL. */

/* The frames of a thread's latest request with this operation or cause (a name), or NULL. */
const GPtrArray *stacks_latest(const struct stacks *stacks, uint64_t label, const char *thread);
/* Gives a collection its stack, and a summary the stacks that triggered most. */
void stacks_amend(struct stacks *stacks, struct record *record);
void stacks_free(struct stacks *stacks);

#endif
