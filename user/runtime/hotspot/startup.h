/* Whether a JVM has finished starting. It can be traced long before that, but takes no agent. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_STARTUP_H
#define GCTRACE_RUNTIME_HOTSPOT_STARTUP_H

#include "runtime/hotspot/jvm.h"

/* It needs no symbols. */
bool startup_is_over(const struct jvm *jvm);

#endif
