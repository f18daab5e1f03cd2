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

/* One short job of any number of stacks. What they have in common is read and decoded once. */
typedef struct unwinding {
	struct peek peek;
	GHashTable *places;
} unwinding_t;

/* It reads through `memory`, and keeps blocks in the JVM's `saved_blocks`. */
struct unwinding unwinding_begin(const struct jvm *jvm, const struct process *memory);
void unwinding_end(struct unwinding *job);
/* Strings, innermost frame first. If frames are missing, one of model/frames.h comes last. */
GPtrArray *unwind(const struct unwinder *unwinder, struct unwinding *job,
		  const struct stack_copy *copy);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(unwinding_t, unwinding_end)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(unwinder_t, unwinder_free)

#endif
