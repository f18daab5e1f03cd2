#include "runtime/hotspot/gc_scheme_rows.h"

/* Each row was checked against that release's code. Versions between them differ unforeseeably. */
static const struct {
	unsigned int jdk;
	struct gc_offsets offsets;
} layouts[] = {
/* clang-format off */
#define TRACER .tracer_cause = 12, .tracer_start = 16, .tracer_end = 32, .tracer_g1_type = 84
	{ 8, { .tracer_id = 8, .tracer_cause = 16, .tracer_start = 24, .tracer_end = 40,
	       .tracer_g1_type = 92, .g1_mixed = 3, .phase_name = 8 } },
	{ 11, { TRACER, .g1_mixed = 3 } },
	{ 17, { TRACER, .g1_mixed = 6 } },
	{ 21, { TRACER, .g1_mixed = 6 } },
	{ 25, { TRACER, .g1_mixed = 6 } },
	{ 26, { TRACER } },
	{ 27, { TRACER } },
};

#define STEP(step, function) PROBE("hotspot_g1_step", "_ZN" function "E*", G1_STEP_##step)
#define MERGE_STEPS \
	STEP(MERGE, "8G1RemSet16merge_heap_roots"), \
	STEP(AFTER_MERGE, "7nmethod24oops_do_marking_prologue")
#define PRE_AND_POST_STEPS(class) \
	STEP(PRE, class "27pre_evacuate_collection_set"), \
	STEP(POST, class "28post_evacuate_collection_set")

#define YOUNG(name) { name, GCTRACE_KIND_YOUNG, TRACER_PAUSE, NULL }
#define FULL(name) { name, GCTRACE_KIND_FULL, TRACER_PAUSE, NULL }

#define G1(driver, full) \
	.collector = COLLECTOR_G1, .heap = "G1CollectedHeap", .triggers = true, \
	.tracers = { CYCLE("G1OldTracer", driver), FULL(full), \
		     { "G1NewTracer", GCTRACE_KIND_YOUNG, TRACER_G1_YOUNG, NULL } }, \
	.evacuation = PROBES( \
		PROBE("hotspot_g1_evacuation", "_ZN11G1NewTracer22report_evacuation_infoE*", \
		      RECORD_G1_INFO), \
		PROBE("hotspot_g1_evacuation", "_ZN11G1NewTracer24report_evacuation_failedE*", \
		      RECORD_G1_FAILURE))

static const struct gc_scheme schemes[] = {
	{ .collector = COLLECTOR_SERIAL, VERSIONS(8, 27), .triggers = true, .promotion = true,
	  .tracers = { YOUNG("DefNewTracer"), FULL("SerialOldTracer") } },
	{ .collector = COLLECTOR_PARALLEL, VERSIONS(8, 27), .triggers = true, .promotion = true,
	  .tracers = { YOUNG("ParallelScavengeTracer"), FULL("ParallelOldTracer"),
		       FULL("SerialOldTracer") } },

	{ G1("G1OldTracer", "SerialOldTracer"), VERSIONS(8, 8),
	  .cycle_pauses = PROBES(PAUSE("16VM_CGC_Operation", 0)),
	  .young_phases = PROBES(
		STEP(EVACUATE, "15G1CollectedHeap23evacuate_collection_set"),
		STEP(POST, "15G1CollectedHeap29process_discovered_references"),
		STEP(OTHER, "17G1CollectorPolicy27record_collection_pause_end")) },
	{ G1("G1ConcurrentMarkThread", "G1FullGCTracer"), VERSIONS(11, 11),
	  .cycle_pauses = PROBES(PAUSE("16VM_CGC_Operation", 0)),
	  .young_phases = PROBES(
		PRE_AND_POST_STEPS("15G1CollectedHeap"),
		STEP(EVACUATE, "15G1CollectedHeap23evacuate_collection_set"),
		STEP(OTHER, "8G1Policy27record_collection_pause_end")) },
	{ G1("G1ConcurrentMarkThread", "G1FullGCTracer"), VERSIONS(17, 17),
	  .cycle_pauses = PROBES(PAUSE("20VM_G1PauseConcurrent", 0)),
	  .young_phases = PROBES(
		PRE_AND_POST_STEPS("15G1CollectedHeap"), MERGE_STEPS,
		STEP(OTHER, "8G1Policy27record_collection_pause_end")) },
	{ G1("G1ConcurrentMarkThread", "G1FullGCTracer"), VERSIONS(21, 25),
	  .cycle_pauses = PROBES(PAUSE("20VM_G1PauseConcurrent", 0)),
	  .young_phases = PROBES(
		PRE_AND_POST_STEPS("16G1YoungCollector"), MERGE_STEPS,
		STEP(OTHER, "8G1Policy27record_young_collection_end")) },
	{ 0 },
};
/* clang-format on */

static const struct gc_scheme *table_of(const struct jvm *jvm)
{
	if (jvm->collector == COLLECTOR_SHENANDOAH)
		return shenandoah_schemes;
	return jvm->collector == COLLECTOR_Z ? z_schemes : schemes;
}

const struct gc_scheme *gc_scheme_next(const struct jvm *jvm, const struct gc_scheme *previous)
{
	for (const struct gc_scheme *next = previous ? previous + 1 : table_of(jvm); next->since;
	     next++)
		if (next->collector == jvm->collector && next->since <= jvm->jdk &&
		    jvm->jdk <= next->until)
			return next;
	return NULL;
}

const struct gc_scheme *gc_scheme_like(const struct jvm *jvm)
{
	for (const struct gc_scheme *scheme = table_of(jvm); scheme->since; scheme++)
		if (scheme->collector == jvm->collector)
			return scheme;
	return NULL;
}

const struct gc_offsets *gc_offsets_of(unsigned int jdk)
{
	for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
		if (layouts[i].jdk == jdk)
			return &layouts[i].offsets;
	return NULL;
}
