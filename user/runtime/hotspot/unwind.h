/* Turns a copy of a Java thread's stack into frames, reading its methods from the live JVM. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_UNWIND_H
#define GCTRACE_RUNTIME_HOTSPOT_UNWIND_H

#include "runtime/hotspot/jvm.h"
#include "runtime/hotspot/peek.h"

typedef struct unwinder unwinder_t;

/* Fails for a JVM whose layout is not known. Fills in what the adapter needs to copy a stack. */
struct unwinder *unwinder_new(const struct planning *planning, struct java_stack_offsets *offsets,
			      struct error *err);
void unwinder_free(struct unwinder *unwinder);
/* Strings, innermost frame first. If frames are missing, one of model/frames.h comes last. */
GPtrArray *unwind(const struct unwinder *unwinder, struct peek *peek,
		  const struct stack_copy *copy);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(unwinder_t, unwinder_free)

#endif
