/* Counts a JVM's GC roots, and the first references from them. It tags no object. */
#ifndef GCTRACE_PROBES_JVMTI_ROOT_COUNTS_H
#define GCTRACE_PROBES_JVMTI_ROOT_COUNTS_H

#include "agent_state.h"
#include <jvmti.h>

/* Stops the JVM meanwhile. `counts` must be zeroed; its ticket and error are left alone. */
jvmtiError count_roots(jvmtiEnv *jvmti, struct agent_root_counts *counts);

#endif
