/*
 * --jit: plans the probes on a JVM's compiler threads, and adds the methods that were most often
 * recompiled, or failed to compile, to a summary.
 */
#ifndef GCTRACE_RUNTIME_HOTSPOT_JIT_H
#define GCTRACE_RUNTIME_HOTSPOT_JIT_H

#include "runtime/hotspot/jvm.h"

/* Adds the probes if the option is given, or says in the plan why it cannot. */
void jit_plan(const struct planning *planning);
/* Adds the methods that were recompiled most, and those that failed most. */
void jit_summarise(const struct map_reader *maps, struct record *summary);

#endif
