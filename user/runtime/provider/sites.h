/*
 * A collector that uses <gctrace/probes.h> has a USDT site wherever it placed a probe. This checks
 * the sites in a process's files, and lists the probes to attach for each feature.
 */
#ifndef GCTRACE_RUNTIME_PROVIDER_SITES_H
#define GCTRACE_RUNTIME_PROVIDER_SITES_H

#include "runtime/runtime.h"

#define PROVIDER_NAME "gctrace"

/* False if a site is malformed or there is nothing to trace. Unknown probes are skipped. */
bool sites_plan(const GPtrArray *images, const struct trace_options *options, struct plan *plan,
		struct error *err);

#endif
