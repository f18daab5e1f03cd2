/* --alloc: the probes that sample a JVM's allocations, and the names in their samples. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_SAMPLES_H
#define GCTRACE_RUNTIME_HOTSPOT_SAMPLES_H

#include "runtime/hotspot/jvm.h"

/* Adds the probes and sets the JVM's `samples` if the option is given, or says why it cannot. */
void samples_plan(const struct planning *planning);
/* Reads the JVM's memory. `batch` is an array of struct sample. */
void samples_resolve(const struct jvm *jvm, GPtrArray *batch);
/* Adds where the samples of this JVM are blind or skewed, if it has any. */
void samples_summarise(const struct jvm *jvm, struct record *summary);
void samples_free(struct samples *samples);

#endif
