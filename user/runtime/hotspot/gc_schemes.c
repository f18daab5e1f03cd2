#include "runtime/hotspot/gc_schemes.h"

#include "runtime/hotspot/gc_scheme_rows.h"

/* Each row was checked against that release's code. Versions between them differ unforeseeably. */
static const struct {
	unsigned int jdk;
	struct gc_offsets offsets;
} layouts[] = {
/* clang-format off */
#define TRACER .tracer_cause = 12, .tracer_start = 16, .tracer_g1_type = 84
#define G1_TYPES(starts_marking, mixed) .g1_starts_marking = (starts_marking), .g1_mixed = (mixed)
	{ 8, { .tracer_id = 8, .tracer_cause = 16, .tracer_start = 24,
	       .tracer_g1_type = 92, G1_TYPES(1, 3), .phase_name = 8,
	       .operation_words = 80, .manager_last_stat = 160 } },
	{ 11, { TRACER, G1_TYPES(1, 3), .operation_words = 72, .manager_last_stat = 144 } },
	{ 17, { TRACER, G1_TYPES(2, 6), .operation_words = 40, .manager_last_stat = 144 } },
	{ 21, { TRACER, G1_TYPES(2, 6), .operation_words = 40, .manager_last_stat = 144 } },
	{ 25, { TRACER, G1_TYPES(2, 6), .operation_words = 32, .manager_last_stat = 152 } },
	{ 26, { TRACER, G1_TYPES(2, 6), .operation_words = 32, .manager_last_stat = 152 } },
	{ 27, { TRACER, G1_TYPES(1, 6), .operation_words = 32, .manager_last_stat = 152 } },
};

#define FAILS(function, failure) \
	PROBE("hotspot_gc_failure", function, GCTRACE_FAILURE_##failure)
/* It is const from JDK 11 on. */
#define PROMOTION_FAILS FAILS("_ZN*13YoungGCTracer23report_promotion_failedE*", PROMOTION)

/* The heap is reported in Initial Mark, so that pause needs no probe of its own. */
#define CMS(driver) \
	.collector = COLLECTOR_CMS, .triggers = true, \
	.tracers = { { "CMSTracer", GCTRACE_KIND_CONCURRENT, TRACER_CMS, driver }, \
		     YOUNG("ParNewTracer"), YOUNG("DefNewTracer"), FULL("SerialOldTracer") }, \
	.cycle_pauses = PROBES(PAUSE("19VM_CMS_Final_Remark", 0)), \
	.failures = PROBES(PROMOTION_FAILS, \
		FAILS("_ZN11OldGCTracer30report_concurrent_mode_failureEv", CONCURRENT_MODE))

static const struct gc_scheme schemes[] = {
	{ .collector = COLLECTOR_SERIAL, VERSIONS(8, 27), .triggers = true,
	  .tracers = { YOUNG("DefNewTracer"), FULL("SerialOldTracer") },
	  .failures = PROBES(PROMOTION_FAILS) },
	{ .collector = COLLECTOR_PARALLEL, VERSIONS(8, 27), .triggers = true,
	  .tracers = { YOUNG("ParallelScavengeTracer"), FULL("ParallelOldTracer"),
		       FULL("SerialOldTracer") },
	  .failures = PROBES(PROMOTION_FAILS) },
	{ CMS("CMSTracer"), VERSIONS(8, 8),
	  .owner = "_ZN25ConcurrentMarkSweepThread10_collectorE", .heap = "CMSCollector" },
	{ CMS("ConcurrentMarkSweepThread"), VERSIONS(11, 11),
	  .owner = "_ZN25ConcurrentMarkSweepThread5_cmstE" },
	{ 0 },
};
/* clang-format on */

static const struct gc_scheme *table_of(const struct jvm *jvm)
{
	if (jvm->collector == COLLECTOR_G1)
		return g1_schemes;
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
