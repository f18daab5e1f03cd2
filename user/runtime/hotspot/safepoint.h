/* Safepoints: the probes that see them, and the names of their operations. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_SAFEPOINT_H
#define GCTRACE_RUNTIME_HOTSPOT_SAFEPOINT_H

#include "runtime/hotspot/jvm.h"

#define VM_THREAD_NAME "VM Thread"
/* The function that is called once all threads have stopped. */
#define SAFEPOINT_REACHED "_ZN14RuntimeService29record_safepoint_synchronizedE*"

bool safepoint_plan(const struct planning *planning, struct error *err);
/* Follows safepoint_plan(). */
void requester_plan(const struct planning *planning);
/* Empty unless the plan takes pauses from the JVM's own clock readings. */
struct pause_clocks safepoint_clocks(const struct planning *planning);

/* Copies VM_Operation::_names, which has to outlive the JVM. */
void operation_names_read(struct jvm *jvm, const struct symbols *symbols);
/* As -Xlog:safepoint spells it, g_malloc()ed, or NULL. */
char *operation_name(const struct jvm *jvm, enum hotspot_name kind, uint64_t value);
/* Whether it is the collector's. An unknown one is judged by whether it `collected`. */
bool operation_is_gc(const char *name, bool collected);

#endif
