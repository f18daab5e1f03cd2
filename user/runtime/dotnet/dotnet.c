/* The module for .NET: CoreCLR, in libcoreclr.so or a single-file program. It needs no symbols. */
#include "base/clock.h"
#include "model/unseen.h"
#include "runtime/dotnet/recognise.h"
#include "runtime/dotnet/sites.h"

#define NOT_FOUND "the code of %s does not show where %s"

/* Reasons are spelt as PerfView and dotnet-trace do. */
static const char *const names[] = {
	[DOTNET_GC_PAUSE] = "GC",
	[DOTNET_GENERATION_PAUSES] = "GC gen0",
	"GC gen1",
	"GC gen2",
	[DOTNET_BACKGROUND_START] = "GC background start",
	[DOTNET_BACKGROUND_FINAL_MARK] = "GC background final mark",
	[DOTNET_SUSPENSION] = "suspension",
	[DOTNET_HEAP_COUNT_CHANGE] = "heap count change",
	[DOTNET_LATE_RESTART] = "restart after GC",
	[DOTNET_SUSPEND_REASONS] = "SuspendOther",
	"SuspendForGC",
	"SuspendForAppDomainShutdown",
	"SuspendForReJIT",
	"SuspendForShutdown",
	"SuspendForDebugger",
	"SuspendForGCPrep",
	"SuspendForDebuggerSweep",
	"SuspendForProfiler",
	[DOTNET_REASONS] = "AllocSmall",
	"Induced",
	"LowMemory",
	"Empty",
	"AllocLarge",
	"OutOfSpaceSOH",
	"OutOfSpaceLOH",
	"InducedNotForced",
	"Internal",
	"InducedLowMemory",
	"InducedCompacting",
	"LowMemoryHost",
	"PMFullGC",
	"LowMemoryHostBlocking",
	"BgcTuningSOH",
	"BgcTuningLOH",
	"BgcStepping",
	"InducedAggressive",
};
G_STATIC_ASSERT(G_N_ELEMENTS(names) == DOTNET_REASONS + DOTNET_REASON_COUNT);

/* The adapter's state, and after it what only this module needs of the plan. */
struct planned {
	struct dotnet_state adapter;
	struct collection_end_site collection_end;
	int64_t clock_offset_ns;
	uint64_t limit_bytes;
	uint64_t heap_count;
};
G_STATIC_ASSERT(sizeof(struct planned) <= ADAPTER_STATE_SIZE);

static bool plan_probe(struct plan *plan, const char *feature, enum probe_need need,
		       struct image *image, uint64_t entry, enum dotnet_probe probe)
{
	return entry && plan_try(plan, feature, need, image, NULL,
				 PROBES({ "dotnet_gc", .address = entry, .argument = probe }));
}

static void plan_suspension(struct plan *plan, struct image *image,
			    const struct functions *functions)
{
	struct suspension_site site = suspension_site_find(functions);
	struct planned *planned = PLAN_ADAPTER_STATE(plan, struct planned);

	planned->adapter.variables.suspend_reason_at = site.reason_at;
	/* It is part of the pauses, which stay if the other probes fire too often. */
	if (plan_probe(plan, "pauses", PROBES_REQUIRED, image, site.entry, DOTNET_SUSPENDED))
		plan_provides(plan, "ttsp", "symbols");
	else
		plan_unavailable(plan, "ttsp", NOT_FOUND, image_name(image),
				 "the last thread has stopped");
}

static void plan_collections(struct plan *plan, struct image *image)
{
	struct planned *planned = PLAN_ADAPTER_STATE(plan, struct planned);

	planned->adapter.collections =
		plan_probe(plan, "collections", PROBES_REQUIRED, image,
			   planned->collection_end.entry, DOTNET_COLLECTION_END);
	if (planned->adapter.collections)
		plan_provides(plan, "heap", "symbols");
	else
		plan_unavailable(plan, "collections", NOT_FOUND, image_name(image),
				 "a collection ends");
}

static bool dotnet_plan(struct instance *instance, const struct trace_options *options,
			struct plan *plan, struct error *err)
{
	struct planned *planned = PLAN_ADAPTER_STATE(plan, struct planned);
	const struct process *process = instance->process;
	struct image *image = hosted_image(instance);
	g_autoptr(functions_t) functions = functions_open(image, err);
	struct collector collector;

	if (!functions ||
	    dotnet_collector_in_use(instance, functions, &collector, err) != RUNTIME_READY)
		return false;
	if (!plan_probe(plan, "pauses", PROBES_REQUIRED, image, collector.set_in_progress,
			DOTNET_IN_PROGRESS))
		return fail(err, "the collector's methods lie outside the code of %s",
			    image_name(image));
	*planned = (struct planned){
		.adapter.variables = collector.variables,
		.collection_end = collection_end_site_find(functions, &collector),
		.clock_offset_ns = process_clock_offset_ns(process),
		.limit_bytes = process_read_number(process, collector.variables.limit_at,
						   sizeof(uint64_t)),
		.heap_count = process_read_number(process, collector.variables.heap_count_at,
						  sizeof(uint32_t)),
	};
	plan_suspension(plan, image, functions);
	if (!options->pauses_only)
		plan_collections(plan, image);
	plan_unavailable(plan, STALL_FEATURES,
			 "an allocation's wait for a background collection has no probe");
	hosted_plan_limits(instance, options, plan);
	return true;
}

/* When the open GC pause began, by the runtime's own reading; 0 if that is an earlier one's. */
static uint64_t own_begin_ns(const struct process *process, const struct planned *planned)
{
	const struct collection_end_site *site = &planned->collection_end;
	uint64_t begin_us = process_read_number(process, site->begin_us_at, sizeof(uint64_t));

	if (begin_us <= process_read_number(process, site->end_us_at, sizeof(uint64_t)))
		return 0;
	return begin_us * NS_PER_US - (uint64_t)planned->clock_offset_ns;
}

/* The probes tell all of a pause, unless it began before the attach. */
static bool dotnet_current_pause(struct instance *instance, bool is_open, struct current_pause *out)
{
	const struct planned *planned = PLAN_ADAPTER_STATE(instance->plan, struct planned);
	const struct dotnet_variables *variables = &planned->adapter.variables;
	uint32_t in_progress, reason = DOTNET_SUSPEND_REASON_COUNT;
	struct dotnet_settings settings;

	*out = (struct current_pause){ .coordinator = "" };
	if (is_open)
		return true;

	g_autoptr(process_t) memory = process_for_many_reads(instance->process);

	if (!process_read(memory, variables->in_progress_at, &in_progress, sizeof(in_progress)))
		return false;
	if (!in_progress)
		return true;
	if (!process_read(memory, variables->settings_at, &settings, sizeof(settings)) ||
	    (variables->suspend_reason_at &&
	     !process_read(memory, variables->suspend_reason_at, &reason, sizeof(reason))))
		return false;
	out->operation = dotnet_open_pause_name(reason, settings.concurrent);
	if (out->operation == DOTNET_GC_PAUSE)
		out->begin_ns = own_begin_ns(memory, planned);
	out->begin_ns = out->begin_ns ?: UNKNOWN_NS;
	return true;
}

static char *dotnet_name_of(struct instance *instance G_GNUC_UNUSED, uint64_t name)
{
	return HOSTED_NAME(names, name);
}

static void dotnet_amend(struct instance *instance, struct record *record)
{
	const struct planned *planned = PLAN_ADAPTER_STATE(instance->plan, struct planned);

	if (record->type == RECORD_PAUSE || record->type == RECORD_OPEN_PAUSE)
		record->pause.gc |= !g_strcmp0(record->pause.operation, names[DOTNET_GC_PAUSE]);
	if (record->type != RECORD_ATTACH && record->type != RECORD_INFO)
		return;
	record->description.heap_max_bytes = unless_zero(planned->limit_bytes);
	record->description.gc_threads = known(planned->heap_count ?: 1);
}

const struct runtime dotnet_runtime = {
	.name = "dotnet",
	.recognise = dotnet_recognise,
	.plan = dotnet_plan,
	.name_of = dotnet_name_of,
	.current_pause = dotnet_current_pause,
	.amend = dotnet_amend,
	.free_state = hosted_free,
};
