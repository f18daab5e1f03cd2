/* The memory sizes in force in a JVM, each with the option that sets it. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_SIZES_H
#define GCTRACE_RUNTIME_HOTSPOT_SIZES_H

#include "runtime/hotspot/jvm.h"

/* Fills in an `info` record's sizes. One that has no limit has no bytes. */
void sizes_describe(const struct jvm *jvm, struct record *record);

#endif
