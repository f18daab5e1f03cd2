/* How to follow ZGC, with generations and without. */
#include "runtime/hotspot/gc_scheme_rows.h"
#include "runtime/hotspot/gc_schemes.h"

/* clang-format off */
/* JDK 21 has both ZGCs, and there the classes of the older begin with X. */
#define Z(letter, selection, evacuation_arguments, live_arguments, record, stall_arguments, stall) \
	.collector = COLLECTOR_Z, .heap = letter "CollectedHeap", \
	.allocation = ALLOCATION_BY_THREADS, \
	.cycle_pauses = PROBES(PAUSE("13VM_" letter "Operation", 0)), \
	.evacuation = PROBES(PROBE("hotspot_z_evacuation", \
				   "_ZN15" letter "StatRelocation" selection evacuation_arguments, \
				   record)), \
	.live_set = PROBES(PROBE("hotspot_z_live_set", \
				 "_ZN9" letter "StatHeap" selection live_arguments, record)), \
	.stalls = PROBES(PROBE("hotspot_z_stall", \
			       "_ZNK18" letter "StatCriticalPhase12register_endE" stall_arguments, \
			       stall))
#define TICKS "RK11TimeInstantI30CompositeCounterRepresentation29CompositeElapsedCounterSourceE"
#define STATS(letter) "RK27" letter "RelocationSetSelectorStats"
#define ONE_GENERATION_Z(letter, evacuation_arguments, live_arguments, record) \
	Z(letter, "28set_at_select_relocation_setE", evacuation_arguments, live_arguments, record, \
	  TICKS "S5_", STALL_TIMES_FIRST), \
	.tracers = { CYCLE(letter "Tracer", letter "Driver") }

const struct gc_scheme z_schemes[] = {
	{ ONE_GENERATION_Z("Z", "m", "mmm", RECORD_Z_BYTES), VERSIONS(11, 11) },
	{ ONE_GENERATION_Z("Z", STATS("Z"), STATS("Z"), RECORD_Z_GROUPS), VERSIONS(17, 17) },
	{ ONE_GENERATION_Z("X", STATS("X"), STATS("X"), RECORD_Z_COUNTED_GROUPS),
	  VERSIONS(21, 21) },
	{ Z("Z", "24at_select_relocation_setE", STATS("Z"), STATS("Z"), RECORD_Z_AGED_GROUPS,
	    "P17ConcurrentGCTimer" TICKS "S7_", STALL_TIMER_FIRST),
	  VERSIONS(21, 27),
	  .tracers = { { "ZMinorTracer", GCTRACE_KIND_MINOR, TRACER_HEAP_LAST, "ZDriverMinor" },
		       { "ZMajorTracer", GCTRACE_KIND_MAJOR, TRACER_HEAP_LAST, "ZDriverMajor" } } },
	{ 0 },
};
/* clang-format on */
