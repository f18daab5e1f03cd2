/*
 * HotSpot's description of itself: the VMStructs tables that it exports for debuggers, and its
 * flags. They survive stripping. Keys are spelt as in C++: "JavaThread::_anchor".
 */
#ifndef GCTRACE_RUNTIME_HOTSPOT_VMSTRUCTS_H
#define GCTRACE_RUNTIME_HOTSPOT_VMSTRUCTS_H

#include "elf/symbols.h"
#include "process/process.h"

typedef struct vmstructs vmstructs_t;

/* Fails until libjvm's own initialisers have run. */
struct vmstructs *vmstructs_read(struct process *process, const struct symbols *exported,
				 struct error *err);
void vmstructs_free(struct vmstructs *structs);

/* Each returns false if the JVM does not list the thing. */

/* A field's offset in its type or, for a static field, its address. */
bool vmstructs_field(const struct vmstructs *structs, const char *key, uint64_t *out);
bool vmstructs_sizeof(const struct vmstructs *structs, const char *type, uint64_t *out);
/* The present value of a static field. */
bool vmstructs_static(const struct vmstructs *structs, const char *key, void *out, size_t size);
/* The string that a static field points to, cut to `limit` - 1 bytes, or NULL. Use g_free(). */
char *vmstructs_static_text(const struct vmstructs *structs, const char *key, size_t limit);
/* The present value of a bool or integer flag, such as "MaxHeapSize". */
bool vmstructs_flag(const struct vmstructs *structs, const char *name, uint64_t *out);
/* Whether the JVM has a bool flag, and it has this value. */
bool vmstructs_flag_is(const struct vmstructs *structs, const char *name, bool wanted);
/* Whether the user or the JVM's ergonomics gave it a value, as for those in `jcmd VM.flags`. */
bool vmstructs_flag_is_set(const struct vmstructs *structs, const char *name);
/* Whether the user did. */
bool vmstructs_flag_is_chosen(const struct vmstructs *structs, const char *name);

/* Where to put one field's offset or address. A list ends with an empty one. */
struct wanted_field {
	const char *key;
	uint64_t *into;
};

/* Looks all of them up. `err` names the first that the JVM does not list. */
bool vmstructs_fields(const struct vmstructs *structs, const struct wanted_field *wanted,
		      struct error *err);
bool vmstructs_sizes(const struct vmstructs *structs, const struct wanted_field *wanted,
		     struct error *err);
/* The same for constants of 32 bits, such as "ShenandoahHeapRegion::_trash". */
bool vmstructs_constants(const struct vmstructs *structs, const struct wanted_field *wanted,
			 struct error *err);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(vmstructs_t, vmstructs_free)

#endif
