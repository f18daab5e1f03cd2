/* Tells whether a process holds a CoreCLR that can be traced, and which of its collectors runs. */
#ifndef GCTRACE_RUNTIME_DOTNET_RECOGNISE_H
#define GCTRACE_RUNTIME_DOTNET_RECOGNISE_H

#include "runtime/dotnet/collector.h"
#include "runtime/hosted.h"

/* For struct runtime. It also knows the other runtimes of .NET, so as to refuse them by name. */
enum presence dotnet_recognise(struct instance *instance, const GPtrArray *mappings,
			       struct error *err);
/* For an instance with a version. It is RUNTIME_STARTING while neither has been initialised. */
enum presence dotnet_collector_in_use(const struct instance *instance,
				      const struct functions *functions, struct collector *out,
				      struct error *err);

#endif
