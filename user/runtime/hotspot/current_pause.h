/*
 * Reads from a JVM's memory whether it is in a safepoint now, since when, and which thread has yet
 * to stop. No probe tells of a pause that began before the attach, or on JDK 17 and later of any
 * that has not ended.
 */
#ifndef GCTRACE_RUNTIME_HOTSPOT_CURRENT_PAUSE_H
#define GCTRACE_RUNTIME_HOTSPOT_CURRENT_PAUSE_H

#include "runtime/hotspot/jvm.h"

/* After the pauses have been planned. */
void current_pause_plan(const struct planning *planning);
bool current_pause_read(const struct jvm *jvm, bool is_open, struct current_pause *out);

#endif
