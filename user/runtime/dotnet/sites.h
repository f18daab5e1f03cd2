/*
 * Finds two functions that no vtable has, by what they and their callers refer to. Each is the
 * target of a decoded call and is in the unwind table, so it is certainly a function's entry. Where
 * none fits, or several do, nothing is found.
 */
#ifndef GCTRACE_RUNTIME_DOTNET_SITES_H
#define GCTRACE_RUNTIME_DOTNET_SITES_H

#include "runtime/dotnet/collector.h"

struct suspension_site {
	uint64_t entry; /* of a function that runs when all threads have stopped, and only then */
	uint64_t reason_at; /* the variable that says what they were stopped for */
};

struct collection_end_site {
	uint64_t entry; /* of a function that runs once the runtime has recorded a collection */
	/* The runtime's clock at the start of the latest GC pause, and at the latest GC's end. */
	uint64_t begin_us_at;
	uint64_t end_us_at;
};

/* Each gives zeroes if it finds nothing. */
struct suspension_site suspension_site_find(const struct functions *functions);
struct collection_end_site collection_end_site_find(const struct functions *functions,
						    const struct collector *collector);

#endif
