/* Turns libgc's collection events into the provider's probes. */
#ifndef GCTRACE_BDWGC_EVENTS_H
#define GCTRACE_BDWGC_EVENTS_H

#include "libgc.h"

/* Says what tracers show as the runtime: this libgc or, for NULL, `problem`. */
void events_describe(const struct libgc *gc, const char *problem);
/* Call with the allocation lock held. It takes no lock, allocates nothing and makes no syscall. */
void events_report(const struct libgc *gc, GC_EventType event);

#endif
