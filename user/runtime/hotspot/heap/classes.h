/*
 * The classes that one walk has met, with their counts. What is counted is pending at first, until
 * the walk knows that it can trust what it read.
 */
#ifndef GCTRACE_RUNTIME_HOTSPOT_HEAP_CLASSES_H
#define GCTRACE_RUNTIME_HOTSPOT_HEAP_CLASSES_H

#include "runtime/hotspot/heap/layout.h"

/* The objects of further classes cannot be read. */
#define MAX_CLASSES 100000
#define RECENT_CLASS_BITS 12

/* What tells an object's size. */
enum shape {
	SHAPE_INSTANCE,
	SHAPE_ARRAY,
	SHAPE_MIRROR,	   /* a java.lang.Class, which holds the static fields */
	SHAPE_STACK_CHUNK, /* the frames of a virtual thread */
};

struct class
{
	uint64_t address;
	uint32_t fixed_bytes; /* of an instance, or of an array's header */
	uint8_t shape;
	uint8_t element_shift;
	bool is_loaded; /* see classes_drop_unloaded() */
	uint64_t pending_instances;
	uint64_t pending_bytes;
	uint64_t instances;
	uint64_t bytes[SPACE_COUNT];
	const char *name;
};

typedef struct classes {
	const struct heap_layout *layout;
	GHashTable *by_address;
	GStringChunk *names;
	size_t name_bytes;
	GPtrArray *pending;
	struct class *recent[1 << RECENT_CLASS_BITS];
} classes_t;

struct classes *classes_new(const struct heap_layout *layout);
void classes_free(struct classes *classes);

/* NULL unless it has been met before. */
struct class *classes_known(const struct classes *classes, uint64_t address);
/* Reads a new one from the JVM. NULL if no class is there. */
struct class *classes_read(struct classes *classes, uint64_t address);

/* The same, in the few instructions that each object of the heap can be given. */
static inline struct class *classes_find(struct classes *classes, uint64_t address)
{
	struct class **recent = &classes->recent[address * UINT64_C(0x9e3779b97f4a7c15) >>
						 (64 - RECENT_CLASS_BITS)];

	if (G_UNLIKELY(!*recent || (*recent)->address != address))
		*recent = classes_read(classes, address);
	return *recent;
}

static inline void classes_count(struct classes *classes, struct class *class, uint64_t bytes)
{
	if (G_UNLIKELY(!class->pending_instances++))
		g_ptr_array_add(classes->pending, class);
	class->pending_bytes += bytes;
}

void classes_commit(struct classes *classes, enum space space);
void classes_discard(struct classes *classes);
/* Takes back the counts of those that the JVM no longer lists, and adds them to `dropped_bytes`. */
void classes_drop_unloaded(struct classes *classes, uint64_t dropped_bytes[SPACE_COUNT]);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(classes_t, classes_free)

#endif
