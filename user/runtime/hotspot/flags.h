/* The JVM's flags that a finding's remedy may name. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_FLAGS_H
#define GCTRACE_RUNTIME_HOTSPOT_FLAGS_H

#include "runtime/hotspot/jvm.h"

/* Adds those that this JVM has to a description's `flags`. */
void flags_describe(const struct jvm *jvm, struct record *record);

#endif
