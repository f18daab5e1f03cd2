/* Threads that wait for the collector outside its pauses: the probes for each kind of wait. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_STALLS_H
#define GCTRACE_RUNTIME_HOTSPOT_STALLS_H

#include "runtime/hotspot/jvm.h"

/* Adds each kind that the collector has to the plan, or the reason why it cannot be seen. */
void stalls_plan(const struct planning *planning);
/* For an enum hotspot_stall, or NULL. */
const char *stall_name(uint64_t stall);

#endif
