/* Probes a static function under each of the names that a compiler may have given it. */
#ifndef GCTRACE_RUNTIME_CPYTHON_STATIC_FUNCTION_H
#define GCTRACE_RUNTIME_CPYTHON_STATIC_FUNCTION_H

#include "runtime/plan.h"

/* An empty array of struct probe_spec, whose data is a list for plan_try(). */
GArray *static_function_specs(void);
/* Adds a probe for each copy. False if it has none, or some calls would miss the probes. */
bool static_function_add(GArray *specs, const struct symbols *symbols, const char *name,
			 const char *program, uint32_t argument);

#endif
