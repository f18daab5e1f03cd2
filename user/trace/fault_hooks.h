/* Tells the scheduler hooks each page fault's address, on a CPU that has no tracepoint for it. */
#ifndef GCTRACE_TRACE_FAULT_HOOKS_H
#define GCTRACE_TRACE_FAULT_HOOKS_H

#include "base/error.h"

#include <bpf/libbpf.h>
#include <glib.h>

/*
 * Adds a struct bpf_link to `links` for each CPU that is online. It adds none, and succeeds, if
 * `program` is NULL or perf events are not allowed: a plan then lists the feature as unavailable.
 */
bool fault_hooks_attach(const struct bpf_program *program, GPtrArray *links, struct error *err);

#endif
