/*
 * The HotSpot module's state for one JVM, which is its instance's `state`, and the context that
 * each of the module's files is given while probes are planned.
 */
#ifndef GCTRACE_RUNTIME_HOTSPOT_JVM_H
#define GCTRACE_RUNTIME_HOTSPOT_JVM_H

#include "abi/hotspot.h"
#include "runtime/hotspot/vmstructs.h"
#include "runtime/runtime.h"

enum collector {
	COLLECTOR_OTHER,
	COLLECTOR_SERIAL,
	COLLECTOR_PARALLEL,
	COLLECTOR_CMS,
	COLLECTOR_G1,
	COLLECTOR_SHENANDOAH,
	COLLECTOR_Z,
};

struct jvm {
	struct process *process; /* the instance's */
	struct image *image;
	struct vmstructs *structs;
	struct stacks *stacks;	  /* with --stacks */
	struct samples *samples;  /* with --alloc */
	GHashTable *saved_blocks; /* for both: see struct peek */
	unsigned int jdk;	  /* 8, 11, 17, ... */
	enum collector collector;
	GPtrArray *operation_names; /* VM_Operation::_names, where there are symbols */
	uint64_t cause_names_at;    /* GCCause::to_string, if its code can be read */
	/* For current_pause_read(). */
	struct hotspot_safepoints safepoints;
	uint64_t safepoint_state_at;
};

/* The variable with the reading of the JVM's clock that its timers count from. */
#define FIRST_TICK "_ZL18initial_time_count"

/* Why a feature is unavailable in a stripped JVM. It takes the library's name. */
#define NEEDS_SYMBOLS "needs the symbols of %s; install its debug package"

/* What each part of the module needs while it lists its probes. */
struct planning {
	struct jvm *jvm;
	const struct symbols *symbols;
	const struct trace_options *options;
	struct plan *plan;
	struct hotspot_state *state;
};

#endif
