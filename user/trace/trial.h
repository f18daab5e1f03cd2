/* Finds out which of a plan's features would work, without attaching to the process. */
#ifndef GCTRACE_TRACE_TRIAL_H
#define GCTRACE_TRACE_TRIAL_H

#include "runtime/runtime.h"

/*
 * Withdraws, with the reason, each feature whose probes could not reach the process's code or whose
 * programs this kernel does not load. They are unloaded again.
 */
void trial_run(const struct instance *instance);

#endif
