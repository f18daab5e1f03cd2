/*
 * Finds, in a running JVM, the objects that the adapter reads during a collection, and checks that
 * they are what they are taken for. Each function fills in its part of the planning's
 * `state->gc`, and returns false if it cannot.
 */
#ifndef GCTRACE_RUNTIME_HOTSPOT_GC_OBJECTS_H
#define GCTRACE_RUNTIME_HOTSPOT_GC_OBJECTS_H

#include "runtime/hotspot/gc_schemes.h"

/* What every collector needs. `state->gc.offsets` must be set. */
bool gc_find_common(const struct planning *planning);
/* Fails too if the JVM runs another mode of the collector. */
bool gc_find_tracers(const struct planning *planning, const struct gc_scheme *scheme);
bool gc_find_allocation_operations(const struct planning *planning);
/* The tracers must have been found. */
bool gc_find_pools(const struct planning *planning);
bool gc_find_thread_counters(const struct planning *planning);

#endif
