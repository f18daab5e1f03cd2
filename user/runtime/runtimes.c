/* Every runtime that gctrace knows. */
#include "runtime/runtime.h"

extern const struct runtime hotspot_runtime;

const struct runtime *const runtimes[] = {
	&hotspot_runtime,
	NULL,
};
