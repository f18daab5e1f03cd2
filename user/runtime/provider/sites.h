/* Turns the provider's sites in a process into a plan. */
#ifndef GCTRACE_RUNTIME_PROVIDER_SITES_H
#define GCTRACE_RUNTIME_PROVIDER_SITES_H

#include "runtime/runtime.h"

#define PROVIDER_NAME "gctrace"

/* False if a site is malformed or there is nothing to trace. Probes of a later version are skipped.
 */
bool sites_plan(const GPtrArray *images, const struct trace_options *options, struct plan *plan,
		struct error *err);

#endif
