#include "runtime/hotspot/gc_schemes.h"

/* Each row was checked against that release's code. Versions between them differ unforeseeably. */
static const struct {
	unsigned int jdk;
	struct gc_offsets offsets;
} layouts[] = {
/* clang-format off */
#define TRACER .tracer_cause = 12, .tracer_start = 16, .tracer_end = 32, .tracer_g1_type = 84
#define CSET(garbage, used) .cset_garbage = (garbage), .cset_used = (used), .cset_count = 112
	{ 8, { .tracer_id = 8, .tracer_cause = 16, .tracer_start = 24, .tracer_end = 40,
	       .tracer_g1_type = 92, .g1_mixed = 3, .phase_name = 8 } },
	{ 11, { TRACER, .g1_mixed = 3 } },
	{ 17, { TRACER, .g1_mixed = 6, CSET(96, 104) } },
	{ 21, { TRACER, .g1_mixed = 6, CSET(96, 104) } },
	{ 25, { TRACER, .g1_mixed = 6, CSET(88, 96) } },
};

#define PROBE(program, pattern, value) { program, SYMBOL(pattern), .argument = (value) }

#define PAUSE(class, kind) PROBE("hotspot_gc_cycle_pause", "_ZN" class "4doitEv", kind)
#define STEP(step, function) PROBE("hotspot_g1_step", "_ZN" function "E*", G1_STEP_##step)
#define MERGE_STEPS \
	STEP(MERGE, "8G1RemSet16merge_heap_roots"), \
	STEP(AFTER_MERGE, "7nmethod24oops_do_marking_prologue")
#define PRE_AND_POST_STEPS(class) \
	STEP(PRE, class "27pre_evacuate_collection_set"), \
	STEP(POST, class "28post_evacuate_collection_set")

#define YOUNG(name) { name, GCTRACE_KIND_YOUNG, TRACER_PAUSE, NULL }
#define FULL(name) { name, GCTRACE_KIND_FULL, TRACER_PAUSE, NULL }
#define CYCLE(name, driver) { name, GCTRACE_KIND_CONCURRENT, TRACER_CYCLE, driver }
#define VERSIONS(first, last) .since = (first), .until = (last)

#define G1(driver, full) \
	.collector = COLLECTOR_G1, .heap = "G1CollectedHeap", .triggers = true, \
	.tracers = { CYCLE("G1OldTracer", driver), FULL(full), \
		     { "G1NewTracer", GCTRACE_KIND_YOUNG, TRACER_G1_YOUNG, NULL } }, \
	.evacuation = PROBES( \
		PROBE("hotspot_g1_evacuation", "_ZN11G1NewTracer22report_evacuation_infoE*", \
		      RECORD_G1_INFO), \
		PROBE("hotspot_g1_evacuation", "_ZN11G1NewTracer24report_evacuation_failedE*", \
		      RECORD_G1_FAILURE))

#define SHENANDOAH(driver) \
	.collector = COLLECTOR_SHENANDOAH, .heap = "ShenandoahHeap", \
	.allocation = ALLOCATION_BY_THREADS, \
	.tracers = { { "ShenandoahTracer", GCTRACE_KIND_CONCURRENT, TRACER_SHENANDOAH, driver } }, \
	.cycle_pauses = PROBES( \
		PAUSE("*VM_ShenandoahInit*", 0), PAUSE("*VM_ShenandoahFinal*", 0), \
		PAUSE("26VM_ShenandoahDegeneratedGC", GCTRACE_KIND_DEGENERATED), \
		PAUSE("19VM_ShenandoahFullGC", GCTRACE_KIND_FULL))
#define SHENANDOAH_EVACUATION(function, record) \
	PROBE("hotspot_shenandoah_evacuation", "_ZN" function "E*", RECORD_SHENANDOAH_##record)

/* JDK 21 has both ZGCs, and there the classes of the older begin with X. */
#define Z(letter, selection, record, stall) \
	.collector = COLLECTOR_Z, .heap = letter "CollectedHeap", \
	.allocation = ALLOCATION_BY_THREADS, \
	.cycle_pauses = PROBES(PAUSE("13VM_" letter "Operation", 0)), \
	.evacuation = PROBES(PROBE("hotspot_z_evacuation", \
				   "_ZN15" letter "StatRelocation" selection "E*", record)), \
	.stalls = PROBES(PROBE("hotspot_z_stall", \
			       "_ZNK18" letter "StatCriticalPhase12register_endE*", stall))
#define ONE_GENERATION_Z(letter, record) \
	Z(letter, "28set_at_select_relocation_set", record, STALL_TIMES_FIRST), \
	.tracers = { CYCLE(letter "Tracer", letter "Driver") }

static const struct gc_scheme schemes[] = {
	{ .collector = COLLECTOR_SERIAL, VERSIONS(8, 25), .triggers = true, .promotion = true,
	  .tracers = { YOUNG("DefNewTracer"), FULL("SerialOldTracer") } },
	{ .collector = COLLECTOR_PARALLEL, VERSIONS(8, 25), .triggers = true, .promotion = true,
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

	{ SHENANDOAH("ShenandoahControlThread"), VERSIONS(17, 25),
	  .evacuation = PROBES(
		SHENANDOAH_EVACUATION("20ShenandoahHeuristics21choose_collection_set", CHOOSES),
		SHENANDOAH_EVACUATION("14ShenandoahHeap23evacuate_collection_set", EVACUATES)) },
	{ SHENANDOAH("ShenandoahGenerationalControlThread"), VERSIONS(25, 25),
	  .evacuation = PROBES(
		SHENANDOAH_EVACUATION("16ShenandoahTracer22report_evacuation_info", INFO)) },

	{ ONE_GENERATION_Z("Z", RECORD_Z_BYTES), VERSIONS(11, 11) },
	{ ONE_GENERATION_Z("Z", RECORD_Z_GROUPS), VERSIONS(17, 17) },
	{ ONE_GENERATION_Z("X", RECORD_Z_COUNTED_GROUPS), VERSIONS(21, 21) },
	{ Z("Z", "24at_select_relocation_set", RECORD_Z_AGED_GROUPS, STALL_TIMER_FIRST),
	  VERSIONS(21, 25),
	  .tracers = { { "ZMinorTracer", GCTRACE_KIND_MINOR, TRACER_HEAP_LAST, "ZDriverMinor" },
		       { "ZMajorTracer", GCTRACE_KIND_MAJOR, TRACER_HEAP_LAST, "ZDriverMajor" } } },
};
/* clang-format on */

const struct gc_scheme *gc_scheme_next(const struct jvm *jvm, const struct gc_scheme *previous)
{
	const struct gc_scheme *end = schemes + G_N_ELEMENTS(schemes);

	for (const struct gc_scheme *next = previous ? previous + 1 : schemes; next < end; next++)
		if (next->collector == jvm->collector && next->since <= jvm->jdk &&
		    jvm->jdk <= next->until)
			return next;
	return NULL;
}

const struct gc_scheme *gc_scheme_like(const struct jvm *jvm)
{
	for (size_t i = 0; i < G_N_ELEMENTS(schemes); i++)
		if (schemes[i].collector == jvm->collector)
			return &schemes[i];
	return NULL;
}

const struct gc_offsets *gc_offsets_of(unsigned int jdk)
{
	for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
		if (layouts[i].jdk == jdk)
			return &layouts[i].offsets;
	return NULL;
}
