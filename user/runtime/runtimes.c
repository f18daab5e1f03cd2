/* Every runtime that gctrace knows. */
#include "runtime/runtime.h"

extern const struct runtime hotspot_runtime;
extern const struct runtime openj9_runtime;
extern const struct runtime provider_runtime;
extern const struct runtime go_runtime;
extern const struct runtime cpython_runtime;
extern const struct runtime ruby_runtime;
extern const struct runtime node_runtime;
extern const struct runtime dotnet_runtime;

const struct runtime *const runtimes[] = {
	&hotspot_runtime, &openj9_runtime, &provider_runtime, &go_runtime, &cpython_runtime,
	&ruby_runtime,	  &node_runtime,   &dotnet_runtime,   NULL,
};
