/* What the BPF object is loaded for. That decides its programs, and the sizes of its maps. */
#ifndef GCTRACE_TRACE_KERNEL_CONFIG_H
#define GCTRACE_TRACE_KERNEL_CONFIG_H

#include <glib.h>
#include <stdbool.h>

struct kernel_config {
	unsigned int max_targets; /* at most MAX_TARGETS */
	/* Planned instances: only their programs are loaded, which is quicker. NULL loads all. */
	const GPtrArray *only_for;
	bool why; /* attaches the scheduler hooks too */
	bool jit;
	bool follow_processes; /* attaches the hooks that tell of new processes */
};

#endif
