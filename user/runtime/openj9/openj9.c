/* The OpenJ9 module. Its GC library exports nothing of use, so all is found in its .symtab. */
#include "abi/openj9.h"
#include "arch/cpu.h"
#include "runtime/openj9/names.h"
#include "runtime/openj9/status.h"
#include "runtime/runtime.h"

#define PAUSE(site, pattern) "openj9_pause", SYMBOL(pattern), .argument = OPENJ9_##site
#define AT(site, pattern) "openj9_collector", SYMBOL(pattern), .argument = OPENJ9_##site

/* Parameters change between releases, so they are spelt out only as far as the adapter reads. */
#define DELEGATE(method) "_ZN22MM_EnvironmentDelegate" method "E*"
#define ENVIRONMENT(method) "_ZN18MM_EnvironmentBase" method "E*"
#define SCAVENGER(method) "_ZN12MM_Scavenger" method "E*"
#define GLOBAL(method) "_ZN19MM_ParallelGlobalGC" method "E*"
#define CONCURRENT(method) "_ZN15MM_ConcurrentGC" method "E*"
#define REQUEST "EP18MM_EnvironmentBaseP17MM_MemorySubSpaceP22MM_AllocateDescription"
#define ABORTED "_ZN15MM_ConcurrentGC23reportConcurrentAbortedEP18MM_EnvironmentBase"

static const struct probe_spec pauses_from_request[] = {
	{ PAUSE(STOP_REQUESTED, DELEGATE("24acquireExclusiveVMAccess")) },
	{ PAUSE(STOPPED, ENVIRONMENT("28reportExclusiveAccessAcquire")) },
	{ PAUSE(RELEASED, DELEGATE("24releaseExclusiveVMAccess")) },
	{ 0 },
};

static const struct probe_spec pauses_from_stop[] = {
	{ PAUSE(STOPPED, ENVIRONMENT("28reportExclusiveAccessAcquire")) },
	{ PAUSE(RELEASED, ENVIRONMENT("28reportExclusiveAccessRelease")) },
	{ 0 },
};

static const struct probe_spec collections[] = {
	{ AT(COLLECT, "_ZN12MM_Collector14garbageCollect" REQUEST "j*") },
	{ AT(GLOBAL_START, GLOBAL("13reportGCStart")) },
	{ AT(COLLECTION_END, GLOBAL("11reportGCEnd")) },
	{ 0 },
};

static const struct probe_spec scavenges[] = {
	{ AT(SCAVENGE_START, SCAVENGER("13reportGCStart")) },
	{ AT(COLLECTION_END, SCAVENGER("11reportGCEnd")) },
	{ 0 },
};

static const struct probe_spec percolation[] = {
	{ AT(PERCOLATE,
	     "_ZN12MM_Scavenger23percolateGarbageCollect" REQUEST "15PercolateReason*") },
	{ 0 },
};

static const struct probe_spec phases[] = {
	{ AT(MARK_START, GLOBAL("15reportMarkStart")) },
	{ AT(PHASE_END, GLOBAL("13reportMarkEnd")) },
	{ AT(SWEEP_START, GLOBAL("16reportSweepStart")) },
	{ AT(PHASE_END, GLOBAL("14reportSweepEnd")) },
	{ 0 },
};

static const struct probe_spec compaction[] = {
	{ AT(COMPACT_START, GLOBAL("18reportCompactStart")) },
	{ AT(PHASE_END, GLOBAL("16reportCompactEnd")) },
	{ 0 },
};

static const struct probe_spec cycles[] = {
	{ AT(KICKOFF, CONCURRENT("23reportConcurrentKickoff")) },
	{ AT(ABORT, ABORTED "21CollectionAbortReason*") },
	{ 0 },
};

static const struct probe_spec status_samples[] = {
	{ AT(CONCURRENT_WORK, CONCURRENT("14concurrentMark")) },
	{ AT(CONCURRENT_WORK, CONCURRENT("25concurrentFinalCollection")) },
	{ 0 },
};

static const struct unavailable never_available[] = {
	{ "heap", "heap sizes are not read from OpenJ9" },
	{ "log_ids", "collections are numbered from the attach, not as in the verbose GC log" },
	{ "vm_pauses", "only the collector's pauses are seen, not those of the rest of the VM" },
	{ "other_policies",
	  "balanced gives pauses but no collections; metronome is not supported" },
};

struct planning {
	struct plan *plan;
	struct image *image;
	const struct symbols *symbols;
};

static enum presence openj9_recognise(struct instance *instance, const GPtrArray *mappings,
				      struct error *err)
{
	const struct mapping *library = mappings_find(mappings, "libj9gc29.so");

	if (!library)
		library = mappings_find(mappings, "libj9gc_full29.so");
	if (!library) {
		fail(err, "OpenJ9 has not loaded its collector");
		return mappings_find(mappings, "libj9vm29.so") ? RUNTIME_STARTING : RUNTIME_ABSENT;
	}
	instance->experimental = true;
	instance->state = image_open(instance->process, library, err);
	return instance->state ? RUNTIME_READY : RUNTIME_UNUSABLE;
}

static bool try_pauses(const struct planning *planning, const struct probe_spec *specs)
{
	return plan_try(planning->plan, "pauses", PROBES_REQUIRED, planning->image,
			planning->symbols, specs);
}

static bool lacks_symbols(const struct planning *planning, const char *feature)
{
	plan_unavailable(planning->plan, feature, "%s lacks the functions to probe",
			 image_name(planning->image));
	return false;
}

static bool try_feature(const struct planning *planning, const char *feature,
			const struct probe_spec *specs)
{
	return plan_try(planning->plan, feature, PROBES_OPTIONAL, planning->image,
			planning->symbols, specs) ||
	       lacks_symbols(planning, feature);
}

static void plan_status(const struct planning *planning)
{
	struct openj9_state *state = PLAN_ADAPTER_STATE(planning->plan, struct openj9_state);
	uint32_t offset = openj9_status_offset(planning->image, planning->symbols);

	if (!cpu.swapped_offset)
		plan_unavailable(planning->plan, "status",
				 "OpenJ9's concurrent status is not read on %s", cpu.name);
	else if (!offset)
		plan_unavailable(planning->plan, "status",
				 "the code of %s does not show where the concurrent status is kept",
				 image_name(planning->image));
	else if (try_feature(planning, "status", status_samples))
		state->status_offset = offset;
}

static void plan_collections(const struct planning *planning)
{
	if (!try_feature(planning, "collections", collections))
		return;
	try_feature(planning, "scavenges", scavenges);
	try_feature(planning, "percolation", percolation);
	try_feature(planning, "phases", phases);
	try_feature(planning, "compaction", compaction);
	if (try_feature(planning, "concurrent", cycles))
		plan_status(planning);
}

static bool openj9_plan(struct instance *instance, const struct trace_options *options,
			struct plan *plan, struct error *err)
{
	struct image *image = instance->state;
	g_autoptr(symbols_t) symbols = symbols_load_mapped(image, instance->process, err);
	struct planning planning = { plan, image, symbols };

	if (!symbols)
		return false;
	if (try_pauses(&planning, pauses_from_request))
		plan_provides(plan, "ttsp", "symbols");
	else if (try_pauses(&planning, pauses_from_stop))
		lacks_symbols(&planning, "ttsp");
	else if (symbols_complete(symbols))
		return fail(err, "OpenJ9's %s lacks the functions that mark a pause",
			    image_name(image));
	else
		return fail(err, "OpenJ9's %s has no symbols; install its debug image",
			    image_name(image));

	if (!options->pauses_only)
		plan_collections(&planning);
	for (size_t i = 0; i < G_N_ELEMENTS(never_available); i++)
		plan_unavailable(plan, never_available[i].feature, "%s", never_available[i].reason);
	if (options->jit)
		plan_unavailable(plan, "jit", "OpenJ9's compiler is not traced");
	if (options->stacks)
		plan_unavailable(plan, "stacks", "OpenJ9's stacks are not read");
	return true;
}

static char *openj9_name_of(struct instance *instance G_GNUC_UNUSED, uint64_t name)
{
	return openj9_name(name);
}

const struct runtime openj9_runtime = {
	.name = "openj9",
	.recognise = openj9_recognise,
	.plan = openj9_plan,
	.name_of = openj9_name_of,
	.free_state = (GDestroyNotify)image_unref,
};
