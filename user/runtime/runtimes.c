/* Every runtime that gctrace knows. */
#include "runtime/runtime.h"

extern const struct runtime hotspot_runtime;
extern const struct runtime openj9_runtime;
extern const struct runtime provider_runtime;

const struct runtime *const runtimes[] = {
	&hotspot_runtime,
	&openj9_runtime,
	&provider_runtime,
	NULL,
};
