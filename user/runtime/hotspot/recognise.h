/* Finds HotSpot in a process, and learns its version and collector. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_RECOGNISE_H
#define GCTRACE_RUNTIME_HOTSPOT_RECOGNISE_H

#include "runtime/hotspot/jvm.h"

/* Leaves a struct jvm as the instance's state. */
enum presence jvm_recognise(struct instance *instance, const GPtrArray *mappings,
			    struct error *err);
/* The HotSpot JVM among a process's instances, or NULL. */
struct instance *jvm_among(const GPtrArray *instances);

#endif
