/* The values and structs that the probes of probes.h pass. Tracers include it too. */
#ifndef GCTRACE_PROVIDER_ABI_H
#define GCTRACE_PROVIDER_ABI_H

/* For a size, a duration, a field or an id that is not known. It is left out of the output. */
#define GCTRACE_UNKNOWN (~0ULL)
/* In place of a pause's gc_id: it is not for garbage collection. */
#define GCTRACE_NOT_GC (~1ULL)
/* A flag of a collection or a phase: the program runs meanwhile. Other bits must be 0. */
#define GCTRACE_CONCURRENT 1U

#define GCTRACE_RUNTIME_SECTION ".gctrace.runtime"
#define GCTRACE_RUNTIME_TEXT_SIZE 64

struct gctrace_runtime {
	unsigned long long size; /* of this struct */
	char name[GCTRACE_RUNTIME_TEXT_SIZE];
	char version[GCTRACE_RUNTIME_TEXT_SIZE];
	char collector[GCTRACE_RUNTIME_TEXT_SIZE];
};

/* After `gc_id`, in the order of enum gctrace_evacuation_field. */
struct gctrace_evacuation {
	unsigned long long size; /* of this struct */
	unsigned long long gc_id;
	unsigned long long cset_regions;
	unsigned long long cset_used_before;
	unsigned long long cset_used_after;
	unsigned long long collected_old;
	unsigned long long collected_promoted;
	unsigned long long collected_young;
	unsigned long long regions_promoted_humongous;
	unsigned long long regions_promoted_regular;
	unsigned long long regular_promoted_garbage;
	unsigned long long regular_promoted_free;
	unsigned long long free_regions;
	unsigned long long regions_immediate;
	unsigned long long immediate_bytes;
	unsigned long long bytes_copied;
	unsigned long long regions_freed;
	unsigned long long failed_objects;
	unsigned long long failed_bytes;
};

#endif
