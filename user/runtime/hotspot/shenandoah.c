/* How to follow Shenandoah, in each of its modes. */
#include "runtime/hotspot/gc_scheme_rows.h"

static bool find_collection_set(const struct planning *planning)
{
	const struct jvm *jvm = planning->jvm;
	struct hotspot_gc *gc = &planning->state->gc;
	struct hotspot_shenandoah *found = &gc->shenandoah;

	found->cset_garbage = jvm->jdk < 25 ? 96 : 88;
	found->cset_used = found->cset_garbage + 8;
	found->cset_count = 112;
	return vmstructs_static(jvm->structs, "ShenandoahHeapRegion::RegionSizeBytes",
				&found->region_bytes, sizeof(found->region_bytes)) &&
	       found->region_bytes && found->region_bytes <= gc->heap_max_bytes;
}

/* clang-format off */
#define SHENANDOAH(driver) \
	.collector = COLLECTOR_SHENANDOAH, .heap = "ShenandoahHeap", \
	.allocation = ALLOCATION_BY_THREADS, .find_evacuation = find_collection_set, \
	.tracers = { { "ShenandoahTracer", GCTRACE_KIND_CONCURRENT, TRACER_SHENANDOAH, driver } }, \
	.cycle_pauses = PROBES( \
		PAUSE("*VM_ShenandoahInit*", 0), PAUSE("*VM_ShenandoahFinal*", 0), \
		PAUSE("26VM_ShenandoahDegeneratedGC", GCTRACE_KIND_DEGENERATED), \
		PAUSE("19VM_ShenandoahFullGC", GCTRACE_KIND_FULL))
#define SHENANDOAH_EVACUATION(function, record) \
	PROBE("hotspot_shenandoah_evacuation", "_ZN" function "E*", RECORD_SHENANDOAH_##record)

const struct gc_scheme shenandoah_schemes[] = {
	{ SHENANDOAH("ShenandoahControlThread"), VERSIONS(17, 25),
	  .evacuation = PROBES(
		SHENANDOAH_EVACUATION("20ShenandoahHeuristics21choose_collection_set", CHOOSES),
		SHENANDOAH_EVACUATION("14ShenandoahHeap23evacuate_collection_set", EVACUATES)) },
	{ SHENANDOAH("ShenandoahGenerationalControlThread"), VERSIONS(25, 25),
	  .evacuation = PROBES(
		SHENANDOAH_EVACUATION("16ShenandoahTracer22report_evacuation_info", INFO)) },
	{ 0 },
};
/* clang-format on */
