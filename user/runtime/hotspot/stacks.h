/* --stacks: the Java stack of the thread that asked for each collection. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_STACKS_H
#define GCTRACE_RUNTIME_HOTSPOT_STACKS_H

#include "runtime/hotspot/jvm.h"

/* Adds the probe and sets the JVM's `stacks` if the option is given, or says why it cannot. */
void stacks_plan(const struct planning *planning);

/* Each of these does nothing if `stacks` is NULL. */

/* Unwinds a stack_event, and keeps the result for its collection, which comes later. */
void stacks_take(struct stacks *stacks, const void *event, size_t size);
/* Gives a collection its stack, and a summary the stacks that triggered most. */
void stacks_amend(struct stacks *stacks, struct record *record);
void stacks_free(struct stacks *stacks);

#endif
