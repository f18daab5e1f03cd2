/* Turns a copy of a Java thread's stack into frames, reading its methods from the live JVM. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_UNWIND_H
#define GCTRACE_RUNTIME_HOTSPOT_UNWIND_H

#include "runtime/hotspot/jvm.h"

/* Either may end a stack, in place of the frames that are missing. */
#define FRAMES_CUT "[more frames]"
#define FRAME_UNDECODABLE "[undecodable frame]"

typedef struct unwinder unwinder_t;

/* Fails for a JVM whose layout is not known. Free it before the JVM. */
struct unwinder *unwinder_new(const struct jvm *jvm, struct error *err);
void unwinder_free(struct unwinder *unwinder);
/* Strings, innermost frame first. `copied_bytes` is how much of the copy's `bytes` there is. */
GPtrArray *unwind(const struct unwinder *unwinder, const struct stack_event *copy,
		  size_t copied_bytes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(unwinder_t, unwinder_free)

#endif
