/* How to follow G1. */
#include "runtime/hotspot/g1.h"

#include "runtime/hotspot/gc_scheme_rows.h"
#include "runtime/hotspot/gc_schemes.h"
#include "runtime/hotspot/objects.h"

#define HEAP "G1CollectedHeap"
#define MARK_THREAD "G1ConcurrentMarkThread"
#define MARK_AFTER_TRACER 424
#define CHOOSER_IN_POLICY 0x60
#define LAST_PHASE 4

/* G1CollectorState lies in the heap object, this many bytes before its pointer to the tracer. */
static const struct {
	unsigned int since;
	unsigned int until;
	unsigned int bytes_before;
	enum g1_state_form form;
} states[] = {
	{ VERSIONS(11, 11), 38, G1_STATE_FLAGS },  { VERSIONS(17, 17), 103, G1_STATE_FLAGS },
	{ VERSIONS(21, 21), 87, G1_STATE_FLAGS },  { VERSIONS(25, 25), 88, G1_STATE_FLAGS },
	{ VERSIONS(26, 26), 104, G1_STATE_FLAGS }, { VERSIONS(27, 27), 104, G1_STATE_PHASE },
};

static uint64_t heap_pointer_to(const struct planning *planning, const char *class)
{
	return object_pointer_to(planning, object_heap(planning->jvm), HEAP, class);
}

uint64_t g1_policy(const struct planning *planning)
{
	const char *class = planning->jvm->jdk > 8 ? "G1Policy" : "G1CollectorPolicyExt";

	return object_word(planning->jvm, heap_pointer_to(planning, class));
}

/* The address of a member of a set of regions, or of its count on JDK 8. */
static uint64_t in_set(const struct jvm *jvm, const char *set_name, const char *member_on_8)
{
	uint64_t set = FIELD(jvm, object_heap(jvm), set_name);
	uint64_t count = FIELD(jvm, set, "HeapRegionSetBase::_count");

	if (!set)
		return 0;
	return count ? FIELD(jvm, count, member_on_8)
		     : FIELD(jvm, set, "HeapRegionSetBase::_length",
			     "G1HeapRegionSetBase::_length");
}

bool g1_find_regions(const struct planning *planning)
{
	const struct jvm *jvm = planning->jvm;
	struct hotspot_g1 *g1 = &planning->state->gc.g1;
	uint64_t region_bytes =
		FOLLOW(jvm, 0, "HeapRegion::GrainBytes", "G1HeapRegion::GrainBytes");
	uint64_t old = in_set(jvm, HEAP "::_old_set", "HeapRegionSetCount::_length");
	uint64_t humongous = in_set(jvm, HEAP "::_humongous_set", "HeapRegionSetCount::_capacity");

	if (!region_bytes || !old || !humongous)
		return false;
	g1->region_bytes = region_bytes;
	g1->old_regions_at = old;
	*(jvm->jdk > 8 ? &g1->humongous_regions_at : &g1->humongous_bytes_at) = humongous;
	return true;
}

static bool find_chooser(const struct planning *planning)
{
	struct hotspot_g1 *g1 = &planning->state->gc.g1;
	uint64_t policy = g1_policy(planning), waste_percent;

	if (!policy ||
	    !vmstructs_flag(planning->jvm->structs, "G1HeapWastePercent", &waste_percent))
		return false;
	g1->state_at = policy + CHOOSER_IN_POLICY;
	g1->state_form = G1_STATE_CHOOSER;
	g1->waste_percent = (__u8)waste_percent;
	return true;
}

bool g1_find_state(const struct planning *planning)
{
	const struct jvm *jvm = planning->jvm;
	struct hotspot_g1 *g1 = &planning->state->gc.g1;
	uint64_t tracer_at = heap_pointer_to(planning, "G1NewTracer");
	uint8_t state[2];

	if (jvm->jdk == 8)
		return find_chooser(planning);
	for (size_t i = 0; tracer_at && i < G_N_ELEMENTS(states); i++) {
		if (jvm->jdk < states[i].since || jvm->jdk > states[i].until)
			continue;
		g1->state_at = tracer_at - states[i].bytes_before;
		if (!process_read(jvm->process, g1->state_at, state, sizeof(state)) ||
		    state[0] > (states[i].form == G1_STATE_PHASE ? LAST_PHASE : 1) || state[1] > 1)
			return false;
		g1->state_form = states[i].form;
	}
	return g1->state_form != G1_STATE_UNKNOWN;
}

/*
 * JDK 27 starts its marking thread with the first cycle. G1ConcurrentMark begins with a pointer
 * to that thread and one to the heap, and the heap points to it some way after the tracer.
 */
static uint64_t find_mark_thread(const struct planning *planning)
{
	const struct jvm *jvm = planning->jvm;
	uint64_t tracer_at = heap_pointer_to(planning, "G1NewTracer");
	uint64_t mark = object_word(jvm, tracer_at + MARK_AFTER_TRACER);
	uint64_t thread = object_word(jvm, mark);

	if (!tracer_at || object_word(jvm, mark + sizeof(uint64_t)) != object_heap(jvm) ||
	    (thread && object_word(jvm, thread) != object_vtable(planning, MARK_THREAD)))
		return 0;
	return mark;
}

/* clang-format off */
#define G1(driver, full, pause, humongous_arguments) \
	.collector = COLLECTOR_G1, .heap = HEAP, .triggers = true, \
	.tracers = { CYCLE("G1OldTracer", driver), FULL(full), \
		     { "G1NewTracer", GCTRACE_KIND_YOUNG, TRACER_G1_YOUNG, NULL } }, \
	.cycle_pauses = PROBES(PAUSE(pause, 0)), \
	.humongous = PROBES(PROBE("hotspot_g1_humongous", \
		"_ZN15" HEAP "28attempt_allocation_humongousE" humongous_arguments, 0)), \
	.evacuation = PROBES( \
		PROBE("hotspot_g1_evacuation", "_ZN11G1NewTracer22report_evacuation_infoE*", \
		      RECORD_G1_INFO), \
		PROBE("hotspot_g1_evacuation", "_ZN11G1NewTracer24report_evacuation_failedE*", \
		      RECORD_G1_FAILURE))

const struct gc_scheme g1_schemes[] = {
	{ G1("G1OldTracer", "SerialOldTracer", "16VM_CGC_Operation", "mPjS0_"), VERSIONS(8, 8) },
	{ G1(MARK_THREAD, "G1FullGCTracer", "16VM_CGC_Operation", "m"), VERSIONS(11, 11) },
	{ G1(MARK_THREAD, "G1FullGCTracer", "20VM_G1PauseConcurrent", "m"), VERSIONS(17, 26) },
	{ G1(MARK_THREAD, "G1FullGCTracer", "20VM_G1PauseConcurrent", "m"), VERSIONS(27, 27),
	  .find_driver = find_mark_thread },
	{ 0 },
};
/* clang-format on */
