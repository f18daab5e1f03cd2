/* Collections, with their phases, evacuation, triggers and stalls: the probes, and the names. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_GC_H
#define GCTRACE_RUNTIME_HOTSPOT_GC_H

#include "runtime/hotspot/jvm.h"

/* Adds each feature that the collector has to the plan, or the reason why it is missing. */
void gc_plan(const struct planning *planning);
/* Says why, and returns true, if an EVENT_ADAPTER tells of a feature that was switched off. */
bool gc_take(const struct jvm *jvm, const void *event, size_t size);

/* Looks for the names of causes in the JVM's own code. Without them, a table serves. */
void gc_find_cause_names(struct jvm *jvm, const struct symbols *symbols);
/* The name of a GCCause::Cause, g_malloc()ed, or NULL. */
char *gc_cause_name(const struct jvm *jvm, uint64_t cause);
/* The number of the cause that a humongous allocation gives, or 0. */
uint32_t gc_humongous_cause(const struct jvm *jvm);
/* A bit for each cause of a collection that a thread asks for outright. */
uint64_t gc_requested_causes(const struct jvm *jvm);
/* Whether a kind of name is an enum hotspot_gc_name. */
bool gc_owns_name(unsigned int kind);
/* As the JVM's log spells it, g_malloc()ed, or NULL. */
char *gc_name(const struct jvm *jvm, unsigned int kind, uint64_t value);

#endif
