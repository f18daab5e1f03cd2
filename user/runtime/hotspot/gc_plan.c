#include "runtime/hotspot/g1.h"
#include "runtime/hotspot/gc.h"
#include "runtime/hotspot/gc_objects.h"

/* Builds without JFR keep their times in another type, which moves every offset. */
#define END_WITH_JFR_TIMES "_ZN8GCTracer13report_gc_endE*CompositeCounterRepresentation*"

/*
 * These two begin with an instruction that the kernel emulates. report_gc_start
 * and report_gc_end mostly do not, and stepping one takes three times as long.
 */
static const struct probe_spec heap = { "hotspot_gc_heap",
					SYMBOL("_ZNK8GCTracer22report_gc_heap_summaryE*") };
static const struct probe_spec end = { "hotspot_gc_end",
				       SYMBOL("_ZNK8GCTracer17send_phase_eventsE*") };

static const struct probe_spec pools_set = {
	"hotspot_gc_pools_set",
	SYMBOL("_ZN17LowMemoryDetector22detect_after_gc_memoryEP10MemoryPool")
};

static const struct probe_spec system_gc = { "hotspot_system_gc", SYMBOL("JVM_GC") };

static bool try_probes(const struct planning *planning, const char *feature,
		       const struct probe_spec *specs)
{
	return plan_try(planning->plan, feature, PROBES_OPTIONAL, planning->jvm->image,
			planning->symbols, specs);
}

static bool try_collections(const struct planning *planning, const struct gc_scheme *scheme)
{
	g_autoptr(GArray) specs = g_array_new(TRUE, FALSE, sizeof(struct probe_spec));

	g_array_append_val(specs, end);
	if (!planning->state->gc.heap_is_from_pools)
		g_array_append_val(specs, heap);
	for (const struct probe_spec *spec = scheme->cycle_pauses; spec && spec->program; spec++)
		g_array_append_val(specs, *spec);
	if (scheme->tracers[0].style == TRACER_SHENANDOAH)
		g_array_append_val(specs, pools_set);
	if (!scheme->triggers)
		g_array_append_val(specs, system_gc);
	return try_probes(planning, "collections", &g_array_index(specs, struct probe_spec, 0));
}

static const struct gc_scheme *scheme_in_use(const struct planning *planning)
{
	const struct gc_scheme *scheme = gc_scheme_next(planning->jvm, NULL);

	if (!symbols_address(planning->symbols, END_WITH_JFR_TIMES) || !gc_find_common(planning))
		return NULL;
	while (scheme && !gc_find_tracers(planning, scheme))
		scheme = gc_scheme_next(planning->jvm, scheme);
	return scheme;
}

static bool find_pools(const struct planning *planning)
{
	enum collector collector = planning->jvm->collector;
	struct hotspot_gc *gc = &planning->state->gc;

	if ((collector == COLLECTOR_G1 && !g1_find_regions(planning)) || !gc_find_pools(planning))
		return false;
	gc->heap_is_from_pools = gc->pool_numbers[GCTRACE_POOL_EDEN] &&
				 (collector == COLLECTOR_SERIAL || collector == COLLECTOR_PARALLEL);
	return true;
}

/* `like` says which features the collector would have, and may be NULL. */
static void give_up(const struct planning *planning, const struct gc_scheme *like,
		    const char *reason)
{
	bool is_g1 = planning->jvm->collector == COLLECTOR_G1;
	const struct {
		const char *name;
		bool exists;
	} features[] = {
		{ "collections", true },
		{ "phases", true },
		{ "young_phases", is_g1 },
		{ "pools", true },
		{ "live_set", true },
		{ "failures", like && like->failures },
		{ "evacuation", like && (like->evacuation || like->find_evacuation) },
		{ "stalls", like && like->stalls },
		{ "trigger", like && like->triggers },
		{ "trigger.humongous", is_g1 },
		{ "allocation", true },
		{ "promotion", like && like->triggers },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(features); i++)
		if (features[i].exists)
			plan_unavailable(planning->plan, features[i].name, "%s", reason);
}

static char *unexpected_layout(const struct jvm *jvm)
{
	return g_strdup_printf("%s is not laid out as in the builds of JDK %u that gctrace knows",
			       image_name(jvm->image), jvm->jdk);
}

/* A feature with probes of its own. `specs` is NULL if the collector has no such thing. */
static bool add_probed(const struct planning *planning, const char *feature,
		       const struct probe_spec *specs)
{
	if (!specs)
		return false;
	if (try_probes(planning, feature, specs))
		return true;
	plan_unavailable(planning->plan, feature, "%s lacks a function that this needs",
			 image_name(planning->jvm->image));
	return false;
}

/* The same, for a scheme that has either the list or a function to `find` one that fits. */
static void add_chosen(const struct planning *planning, const char *feature,
		       const struct probe_spec *specs,
		       const struct probe_spec *(*find)(const struct planning *planning),
		       const char *reason)
{
	if (find)
		specs = find(planning);
	if (find && !specs)
		plan_unavailable(planning->plan, feature, "%s", reason);
	else
		add_probed(planning, feature, specs);
}

/* A feature that comes with the collections, if its objects were `found`. */
static void add_derived(const struct planning *planning, const char *feature, bool found,
			const char *reason)
{
	if (found)
		plan_provides(planning->plan, feature, "symbols");
	else
		plan_unavailable(planning->plan, feature, "%s", reason);
}

/* What the heap holds, by pool, and what of that is alive. */
static void add_heap_features(const struct planning *planning, const struct gc_scheme *scheme,
			      bool has_pools, const char *unexpected)
{
	enum collector collector = planning->jvm->collector;
	bool has_regions = planning->state->gc.g1.region_bytes;

	add_derived(planning, "pools", has_pools,
		    collector == COLLECTOR_Z && planning->jvm->jdk == 11
			    ? "this JVM's record of its pools is wrong"
			    : unexpected);
	if (!scheme->triggers)
		return;
	add_derived(planning, "promotion", has_pools, unexpected);
	if (collector == COLLECTOR_G1)
		add_derived(planning, "live_set", has_regions && g1_find_state(planning),
			    unexpected);
	else
		add_derived(planning, "live_set", has_pools || collector != COLLECTOR_CMS,
			    unexpected);
}

static void add_features(const struct planning *planning, const struct gc_scheme *scheme,
			 bool has_pools)
{
	struct jvm *jvm = planning->jvm;
	struct hotspot_gc *gc = &planning->state->gc;
	g_autofree char *unexpected = unexpected_layout(jvm);

	gc_find_cause_names(jvm, planning->symbols);
	gc->triggers.requested_causes = gc_requested_causes(jvm);
	gc->logs_abandoned_young =
		(jvm->collector == COLLECTOR_SERIAL || jvm->collector == COLLECTOR_CMS) &&
		jvm->jdk >= 11 && jvm->jdk <= 21;
	plan_provides(planning->plan, "phases", "symbols");
	if (jvm->collector == COLLECTOR_G1)
		add_derived(planning, "young_phases", g1_find_phases(planning), unexpected);
	add_heap_features(planning, scheme, has_pools, unexpected);
	add_probed(planning, "failures", scheme->failures);
	add_chosen(planning, "evacuation", scheme->evacuation, scheme->find_evacuation, unexpected);
	add_chosen(planning, "live_set", scheme->live_set, scheme->find_live_set, unexpected);
	add_probed(planning, "stalls", scheme->stalls);
	if (scheme->triggers)
		add_derived(planning, "trigger", gc_find_allocation_operations(planning),
			    unexpected);
	if (add_probed(planning, "trigger.humongous", scheme->humongous))
		gc->triggers.humongous_cause = gc_humongous_cause(jvm);
	add_derived(planning, "allocation",
		    scheme->allocation == ALLOCATION_BY_HEAP_GROWTH ||
			    gc_find_thread_counters(planning),
		    "this JVM does not publish what its threads have allocated");
}

/* Why not even collections can be traced, or NULL. */
static char *obstacle(const struct planning *planning)
{
	const struct jvm *jvm = planning->jvm;

	if (!symbols_complete(planning->symbols))
		return g_strdup_printf(NEEDS_SYMBOLS, image_name(jvm->image));
	if (!gc_offsets_of(jvm->jdk))
		return g_strdup_printf("gctrace does not know the layouts of JDK %u", jvm->jdk);
	if (!gc_scheme_next(jvm, NULL))
		return g_strdup_printf("gctrace does not know this collector on JDK %u", jvm->jdk);
	return NULL;
}

void gc_plan(const struct planning *planning)
{
	g_autofree char *reason = obstacle(planning);

	if (!reason) {
		planning->state->gc.offsets = *gc_offsets_of(planning->jvm->jdk);
		planning->state->gc.first_tick_at = symbols_address(planning->symbols, FIRST_TICK);

		const struct gc_scheme *scheme = scheme_in_use(planning);
		bool has_pools = scheme && find_pools(planning);

		if (scheme && try_collections(planning, scheme)) {
			add_features(planning, scheme, has_pools);
			return;
		}
		reason = unexpected_layout(planning->jvm);
	}
	give_up(planning, gc_scheme_like(planning->jvm), reason);
}

bool gc_take(const struct jvm *jvm, const void *event, size_t size)
{
	static const char *const features[GC_PART_COUNT] = {
		[GC_PART_COLLECTIONS] = "collections",
		[GC_PART_PHASES] = "phases",
		[GC_PART_EVACUATION] = "evacuation",
		[GC_PART_YOUNG_PHASES] = "young_phases",
		[GC_PART_POOLS] = "pools",
		[GC_PART_STALLS] = "stalls",
		[GC_PART_LIVE_SET] = "live_set",
	};

	if (size != sizeof(struct part_disabled_event))
		return false;

	g_autofree char *reason = unexpected_layout(jvm);

	say("pid %d: %s switched off after an impossible value: %s; pauses are still traced",
	    process_pid(jvm->process), features[((const struct part_disabled_event *)event)->part],
	    reason);
	return true;
}
