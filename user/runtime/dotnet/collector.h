/*
 * Finds .NET's collectors in a stripped CoreCLR. The runtime holds two, for workstation and server
 * GC, and calls the one in use through the interface IGCHeap. A separately shipped collector
 * implements that too, so its methods keep their places in the vtable from one version to the next.
 * Many of them only return a variable, and so show where that is.
 */
#ifndef GCTRACE_RUNTIME_DOTNET_COLLECTOR_H
#define GCTRACE_RUNTIME_DOTNET_COLLECTOR_H

#include "abi/dotnet.h"
#include "runtime/dotnet/functions.h"

#define DOTNET_OLDEST_MAJOR 8
#define DOTNET_NEWEST_MAJOR 10

/* The index of SetGCInProgress() in the vtable. */
#define SET_IN_PROGRESS_SLOT 45

struct collector {
	uint64_t set_in_progress; /* the entry of that method */
	uint64_t done_event_at;	  /* a pointer, which is set when the collector is initialised */
	uint64_t counters_at;	  /* the generations' sizes, for the runtime's event counters */
	struct dotnet_variables variables; /* but for `suspend_reason_at` */
};

enum collector_mode {
	COLLECTOR_WORKSTATION,
	COLLECTOR_SERVER,
	COLLECTOR_MODE_COUNT
};

/* It reads only the file. False unless that has one of each mode, with the right methods. */
bool collectors_find(const struct image *image, const struct functions *functions,
		     unsigned int major, struct collector out[COLLECTOR_MODE_COUNT]);

#endif
