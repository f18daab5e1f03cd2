/*
 * Shared code for the modules of runtimes that are one ELF file, be it the executable or a library,
 * as with Go, CPython, Ruby, Node.js and .NET. It finds that file in the process and holds it open.
 */
#ifndef GCTRACE_RUNTIME_HOSTED_H
#define GCTRACE_RUNTIME_HOSTED_H

#include "process/image_search.h"
#include "runtime/runtime.h"

/* Sets the instance's `state`, which the module frees with hosted_free(). */
enum presence hosted_recognise(struct instance *instance, const GPtrArray *mappings,
			       const struct image_search *search, struct error *err);
void hosted_free(void *state);

/* The file that holds the runtime. */
struct image *hosted_image(const struct instance *instance);
/* Where that file has an exported symbol, or 0. */
uint64_t hosted_export(const struct instance *instance, const char *symbol);

/* Says what none of these modules gives: --jit, --stacks, a second copy of the runtime. */
void hosted_plan_limits(const struct instance *instance, const struct trace_options *options,
			struct plan *plan);

/* For `name_of`: a copy of one of a table's names, or NULL. */
#define HOSTED_NAME(names, index) ((index) < G_N_ELEMENTS(names) ? g_strdup((names)[index]) : NULL)

#endif
