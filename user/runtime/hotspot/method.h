/* A Java method in a JVM's memory: its name, and the source line of a place in it. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_METHOD_H
#define GCTRACE_RUNTIME_HOTSPOT_METHOD_H

#include "runtime/hotspot/jvm.h"
#include "runtime/hotspot/peek.h"

#define NO_BCI (-1)

struct method_layout {
	struct hotspot_methods names;
	uint64_t access_flags;
	uint64_t const_flags;
	uint64_t code_size;
	uint64_t const_header_bytes;
	uint64_t source_index;
	bool source_index_in_pool;   /* or else in the class */
	unsigned int excluded_bytes; /* for peek_compressed() */
};

bool method_find_names(const struct vmstructs *structs, struct hotspot_methods *names,
		       struct error *err);
bool method_find_layout(const struct jvm *jvm, struct method_layout *layout, struct error *err);

bool method_is_native(struct peek *peek, const struct method_layout *layout, uint64_t method);
/* The index of the bytecode that `address` points to, or NO_BCI if it is not the method's. */
int64_t method_bci_at(struct peek *peek, const struct method_layout *layout, uint64_t method,
		      uint64_t address);
/* "pkg.Class.name(File.java:12)", as valid UTF-8, or NULL if it is no method. Use g_free(). */
char *method_describe(struct peek *peek, const struct method_layout *layout, uint64_t method,
		      int64_t bci);
/* The same for a class: "byte[]". */
char *class_describe(struct peek *peek, const struct hotspot_methods *names, uint64_t class);

#endif
