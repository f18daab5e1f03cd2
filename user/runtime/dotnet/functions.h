/*
 * The functions of a stripped CoreCLR, and what each refers to. A function is always decoded from
 * its entry, as the file's unwind table has it.
 */
#ifndef GCTRACE_RUNTIME_DOTNET_FUNCTIONS_H
#define GCTRACE_RUNTIME_DOTNET_FUNCTIONS_H

#include "arch/cpu.h"
#include "elf/image.h"

typedef struct functions functions_t;

/* The image must outlive it. Fails on a CPU whose code gctrace cannot follow. */
struct functions *functions_open(const struct image *image, struct error *err);
void functions_close(struct functions *functions);

bool functions_has_entry(const struct functions *functions, uint64_t address);
/* An array of struct xref. It is empty unless `entry` is one, and all of its code is understood. */
GArray *functions_xrefs(const struct functions *functions, uint64_t entry);
/* What a function returns that only returns a small constant, or -1. */
int64_t functions_constant(const struct functions *functions, uint64_t entry);
/* The entries of all that have such an xref, as an array of uint64_t. Empty if they are many. */
GArray *functions_with_xref(const struct functions *functions, enum xref_kind kind,
			    uint64_t target);

/* Goes through the result of functions_xrefs(). */
#define XREF_AT(xrefs, index) (&g_array_index(xrefs, struct xref, index))
/* The first of that kind and target, or NULL. */
const struct xref *xrefs_find(const GArray *xrefs, enum xref_kind kind, uint64_t target);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(functions_t, functions_close)

#endif
