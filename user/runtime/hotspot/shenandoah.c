/* How to follow Shenandoah, in each of its modes. */
#include "runtime/hotspot/gc_objects.h"
#include "runtime/hotspot/gc_scheme_rows.h"
#include "runtime/hotspot/objects.h"
#include "runtime/hotspot/peek.h"

#define WORD_BYTES 8

/* What VMStructs do not give, from each release's debug information. */
static const struct layout {
	unsigned int since;
	unsigned int until;
	struct shenandoah_cset_offsets cset;
	unsigned int live_after_top; /* from a region's `_top` to its `_live_data` */
} layouts[] = {
	{ VERSIONS(17, 21), { .garbage = 96, .used = 104, .count = 112 }, 24 },
	{ VERSIONS(25, 27),
	  { .garbage = 88, .used = 96, .count = 112, .young = 120, .promoted = 128, .old = 136 },
	  32 },
};

/* clang-format off */
#define READS(function, record) \
	PROBE("hotspot_shenandoah_evacuation", function, RECORD_SHENANDOAH_##record)
#define TRACER "_ZN16ShenandoahTracer"
#define CSET "23ShenandoahCollectionSet"
#define EVACUATION_PART READS(TRACER "22report_evacuation_infoEPK" CSET "mmm", EVACUATION_PART)

/*
 * The JVM's record has changed within a release, so the form goes by the symbol and not by the
 * version. Each list is tried if the build has its first function.
 */
static const struct probe_spec *const generational_records[] = {
	/* The first updates of JDK 25 */
	PROBES(READS(TRACER "22report_evacuation_infoEP31ShenandoahEvacuationInformation", STRUCT)),
	/* JDK 25.0.5 and 26 */
	PROBES(READS(TRACER "22report_evacuation_infoEPK" CSET "mmmmmmm", ARGUMENTS)),
	/* JDK 27 */
	PROBES(EVACUATION_PART,
	       READS(TRACER "21report_promotion_infoEPK" CSET "mmmmmm", PROMOTION_PART)),
	NULL,
};

/* Only that last form is made in the other modes too. */
static const struct probe_spec *const plain_records[] = { PROBES(EVACUATION_PART), NULL };

static const struct probe_spec by_regions[] = {
	READS("_ZN20ShenandoahHeuristics21choose_collection_setEP" CSET, CHOOSES),
	READS("_ZN17ShenandoahFreeSet13recycle_trashEv", RECYCLES),
	{ 0 },
};

#define AT(site, function) PROBE("hotspot_shenandoah_live_set", function, SITE_SHENANDOAH_##site)
#define CYCLE_CONSTRUCTOR "_ZN22ShenandoahConcurrentGCC1E"
#define DEGENERATION_CONSTRUCTOR "_ZN17ShenandoahDegenGCC1EN12ShenandoahGC20ShenandoahDegenPointE"
#define GENERATION "P20ShenandoahGeneration"
/* The function that asks for Final Mark alone is inlined in some builds. */
#define ANY_OPERATION AT(REQUESTS_OPERATION, "_ZN8VMThread7executeEP12VM_Operation")

static const struct probe_spec live_set_before_generations[] = {
	AT(CYCLE_BEGINS, CYCLE_CONSTRUCTOR "v"),
	AT(DEGENERATION_BEGINS, DEGENERATION_CONSTRUCTOR),
	ANY_OPERATION,
	{ 0 },
};

/* In a JVM that has generations, every mode says which one it collects. */
static const struct probe_spec live_set_by_generation[] = {
	AT(CYCLE_BEGINS, CYCLE_CONSTRUCTOR GENERATION "b"),
	AT(DEGENERATION_BEGINS, DEGENERATION_CONSTRUCTOR GENERATION),
	ANY_OPERATION,
	{ 0 },
};
/* clang-format on */

static const struct layout *layout_of(unsigned int jdk)
{
	for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
		if (layouts[i].since <= jdk && jdk <= layouts[i].until)
			return &layouts[i];
	return NULL;
}

static bool find_collection_set(const struct planning *planning, const struct layout *layout)
{
	struct hotspot_gc *gc = &planning->state->gc;
	struct hotspot_shenandoah *found = &gc->shenandoah;

	found->cset_offsets = layout->cset;
	return vmstructs_static(planning->jvm->structs, "ShenandoahHeapRegion::RegionSizeBytes",
				&found->region_bytes, sizeof(found->region_bytes)) &&
	       found->region_bytes && found->region_bytes <= gc->heap_max_bytes;
}

static bool to_word(uint64_t offset, __u8 *word)
{
	*word = (__u8)(offset / WORD_BYTES);
	return offset % WORD_BYTES == 0 && offset / WORD_BYTES < SHENANDOAH_REGION_WORDS;
}

static bool find_region_fields(const struct jvm *jvm, const struct layout *layout,
			       struct shenandoah_regions *regions)
{
	uint64_t bottom, top, state, in_cset, pinned_in_cset, trash, humongous[3];
	const struct wanted_field fields[] = {
		{ "ShenandoahHeapRegion::_bottom", &bottom },
		{ "ShenandoahHeapRegion::_top", &top },
		{ "ShenandoahHeapRegion::_state", &state },
		{ 0 },
	};
	const struct wanted_field states[] = {
		{ "ShenandoahHeapRegion::_cset", &in_cset },
		{ "ShenandoahHeapRegion::_pinned_cset", &pinned_in_cset },
		{ "ShenandoahHeapRegion::_trash", &trash },
		{ "ShenandoahHeapRegion::_humongous_start", &humongous[0] },
		{ "ShenandoahHeapRegion::_pinned_humongous_start", &humongous[1] },
		{ "ShenandoahHeapRegion::_humongous_cont", &humongous[2] },
		{ 0 },
	};

	if (!vmstructs_fields(jvm->structs, fields, NULL) ||
	    !vmstructs_constants(jvm->structs, states, NULL))
		return false;
	regions->in_cset = (__u8)in_cset;
	regions->pinned_in_cset = (__u8)pinned_in_cset;
	regions->trash = (__u8)trash;
	for (size_t i = 0; i < G_N_ELEMENTS(humongous); i++)
		regions->humongous_states |= humongous[i] < 32 ? 1U << humongous[i] : 0;
	return to_word(bottom, &regions->bottom_word) && to_word(top, &regions->top_word) &&
	       to_word(state, &regions->state_word) &&
	       to_word(top + layout->live_after_top, &regions->live_word);
}

/*
 * The heap has a pointer to each region. They are evenly spaced, which saves the walk a read. In a
 * JVM with generations, the member after that table says which one each region belongs to.
 */
static bool find_regions(const struct planning *planning, const struct layout *layout)
{
	const struct jvm *jvm = planning->jvm;
	struct hotspot_gc *gc = &planning->state->gc;
	struct shenandoah_regions *regions = &gc->shenandoah.regions;
	uint64_t heap_at, count_offset, table_offset;
	const struct wanted_field fields[] = {
		{ "Universe::_collectedHeap", &heap_at },
		{ "ShenandoahHeap::_num_regions", &count_offset },
		{ "ShenandoahHeap::_regions", &table_offset },
		{ 0 },
	};
	g_auto(peek_t) peek = peek_begin(jvm->process);

	if (regions->count) /* the evacuation and the live set both ask */
		return true;
	if (!find_region_fields(jvm, layout, regions) ||
	    !vmstructs_fields(jvm->structs, fields, NULL))
		return false;

	uint64_t heap = peek_word(&peek, heap_at);
	uint64_t count = peek_word(&peek, heap + count_offset);
	uint64_t table = peek_word(&peek, heap + table_offset);

	if (count > MAX_SHENANDOAH_REGIONS ||
	    count != gc->heap_max_bytes / gc->shenandoah.region_bytes)
		return false;
	if (object_vtable(planning, "ShenandoahOldGeneration"))
		gc->shenandoah.generations.affiliations_at =
			peek_word(&peek, heap + table_offset + WORD_BYTES);
	regions->first = peek_word(&peek, table);
	regions->stride_bytes = (__u32)(peek_word(&peek, table + WORD_BYTES) - regions->first);
	for (uint64_t i = 0; i < count; i++)
		if (peek_word(&peek, table + i * WORD_BYTES) !=
		    regions->first + i * regions->stride_bytes)
			return false;
	if (peek.failed || regions->stride_bytes < SHENANDOAH_REGION_WORDS * WORD_BYTES)
		return false;
	regions->count = (__u32)count;
	return true;
}

static const struct probe_spec *record_in_build(const struct planning *planning,
						const struct probe_spec *const *forms)
{
	while (*forms && !symbols_address(planning->symbols, (*forms)->symbol))
		forms++;
	return *forms;
}

static const struct probe_spec *find_generational_evacuation(const struct planning *planning)
{
	const struct layout *layout = layout_of(planning->jvm->jdk);

	return layout && find_collection_set(planning, layout)
		       ? record_in_build(planning, generational_records)
		       : NULL;
}

static const struct probe_spec *find_plain_evacuation(const struct planning *planning)
{
	const struct layout *layout = layout_of(planning->jvm->jdk);
	const struct probe_spec *record = record_in_build(planning, plain_records);

	if (!layout || !find_collection_set(planning, layout))
		return NULL;
	if (record)
		return record;
	return find_regions(planning, layout) ? by_regions : NULL;
}

static const struct probe_spec *find_live_set(const struct planning *planning)
{
	const struct layout *layout = layout_of(planning->jvm->jdk);
	struct hotspot_shenandoah *found = &planning->state->gc.shenandoah;
	struct shenandoah_generations *generations = &found->generations;

	found->final_mark_vtable = object_vtable(planning, "VM_ShenandoahFinalMarkStartEvac");
	if (!layout || !found->final_mark_vtable || !find_collection_set(planning, layout) ||
	    !find_regions(planning, layout))
		return NULL;
	generations->global_vtable = object_vtable(planning, "ShenandoahGlobalGeneration");
	generations->old_vtable = object_vtable(planning, "ShenandoahOldGeneration");
	if (!generations->global_vtable)
		return live_set_before_generations;
	return generations->affiliations_at ? live_set_by_generation : NULL;
}

/* clang-format off */
#define SHENANDOAH(driver) \
	.collector = COLLECTOR_SHENANDOAH, .heap = "ShenandoahHeap", \
	.allocation = ALLOCATION_BY_THREADS, .find_live_set = find_live_set, \
	.tracers = { { "ShenandoahTracer", GCTRACE_KIND_CONCURRENT, TRACER_SHENANDOAH, driver } }, \
	.cycle_pauses = PROBES( \
		PAUSE("*VM_ShenandoahInit*", 0), PAUSE("*VM_ShenandoahFinal*", 0), \
		PAUSE("26VM_ShenandoahDegeneratedGC", GCTRACE_KIND_DEGENERATED), \
		PAUSE("19VM_ShenandoahFullGC", GCTRACE_KIND_FULL))

const struct gc_scheme shenandoah_schemes[] = {
	{ SHENANDOAH("ShenandoahControlThread"), VERSIONS(17, 27),
	  .find_evacuation = find_plain_evacuation },
	{ SHENANDOAH("ShenandoahGenerationalControlThread"), VERSIONS(25, 27),
	  .find_evacuation = find_generational_evacuation },
	{ 0 },
};
/* clang-format on */
