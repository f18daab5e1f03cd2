/*
 * Tables of what a JVM does not tell about itself. A scheme lists the functions to probe for one
 * collector in a range of JDKs, and a layout the offsets of the fields that those probes read.
 */
#ifndef GCTRACE_RUNTIME_HOTSPOT_GC_SCHEMES_H
#define GCTRACE_RUNTIME_HOTSPOT_GC_SCHEMES_H

#include "runtime/hotspot/jvm.h"

struct tracer_class {
	const char *name;
	enum gctrace_kind kind;
	enum tracer_style style;
	const char *driver; /* of a cycle: the class of the object that has its id */
};

enum allocation_source {
	ALLOCATION_BY_HEAP_GROWTH,
	ALLOCATION_BY_THREADS,
};

/* How to follow one collector, in one mode. A list of probes is NULL if it has no such thing. */
struct gc_scheme {
	enum collector collector;
	unsigned int since;
	unsigned int until;
	/* The class that points to the drivers, or NULL if the `owner` is itself the driver. */
	const char *heap;
	const char *owner; /* a static that points to that object, if it is not the heap */
	struct tracer_class tracers[MAX_TRACERS]; /* a cycle's comes first */
	/* For a driver that is made on demand: where the pointer to it will be, or 0. */
	uint64_t (*find_driver)(const struct planning *planning);
	const struct probe_spec *cycle_pauses;
	const struct probe_spec *humongous;
	const struct probe_spec *failures;
	const struct probe_spec *evacuation;
	/* In place of that list: picks the probes that fit the build, and finds what they read. */
	const struct probe_spec *(*find_evacuation)(const struct planning *planning);
	/* The same pair for the live set of a cycle that leaves garbage behind. */
	const struct probe_spec *live_set;
	const struct probe_spec *(*find_live_set)(const struct planning *planning);
	const struct probe_spec *stalls;
	enum allocation_source allocation;
	bool triggers; /* it has a young generation, which it collects for one thread at a time */
};

/* The tables of the collectors that have a file of their own. Each ends with an empty row. */
extern const struct gc_scheme g1_schemes[];
extern const struct gc_scheme shenandoah_schemes[];
extern const struct gc_scheme z_schemes[];

/* Those that may fit a JVM, in turn: pass NULL for the first. NULL after the last. */
const struct gc_scheme *gc_scheme_next(const struct jvm *jvm, const struct gc_scheme *previous);
/* Any for the JVM's collector, whatever the version, or NULL. */
const struct gc_scheme *gc_scheme_like(const struct jvm *jvm);
/* NULL for a version whose layouts have not been checked. */
const struct gc_offsets *gc_offsets_of(unsigned int jdk);

#endif
