/* The module for Node.js, in an executable or in libnode. */
#include "abi/node.h"
#include "model/unseen.h"
#include "runtime/hosted.h"
#include "runtime/node/heap.h"

#include <sys/stat.h>

#define MAX_VERSION_SIZE 64
/* The one reason that V8 has respelt, and the last Node.js with the old spelling. */
#define FINALIZE_MINOR 26
#define LAST_WITH_MINOR_MC 20

static const struct image_search search = { "*node*", image_exports, "_ZN4node5StartEiPPc" };

/* Their further parameters differ between versions. */
static const struct probe_spec probes[] = {
	{ "node_gc", SYMBOL("_ZN2v88internal8GCTracer20StartObservablePauseE*"),
	  .argument = NODE_PAUSE_BEGIN },
	{ "node_gc",
	  SYMBOL("_ZN2v88internal4Heap24PerformGarbageCollectionENS0_16GarbageCollectorE"
		 "NS0_23GarbageCollectionReasonE*"),
	  .argument = NODE_COLLECT },
	{ "node_gc", SYMBOL("_ZN2v88internal8GCTracer19StopObservablePauseE*"),
	  .argument = NODE_PAUSE_END },
	{ 0 },
};

static const char *const collectors[] = {
	[NODE_SCAVENGER] = "Scavenge",
	[NODE_MARK_COMPACTOR] = "Mark-Compact",
	[NODE_MINOR_MARKER] = "Minor Mark-Sweep",
};

/* As --trace-gc spells them. V8 reports the numbers in its metrics, and so never reuses one. */
static const char *const reasons[] = {
	[1] = "allocation failure",
	[2] = "allocation limit",
	[3] = "context disposal",
	[4] = "counters extension",
	[5] = "debugger",
	[6] = "deserialize",
	[7] = "external memory pressure",
	[8] = "finalize incremental marking via stack guard",
	[9] = "finalize incremental marking via task",
	[10] = "full hash-table",
	[11] = "heap profiler",
	[12] = "task",
	[13] = "last resort",
	[14] = "low memory notification",
	[15] = "make heap iterable",
	[16] = "memory pressure",
	[17] = "memory reducer",
	[18] = "runtime",
	[19] = "sampling profiler",
	[20] = "snapshot creator",
	[21] = "testing",
	[22] = "external finalize",
	[23] = "global allocation limit",
	[24] = "measure memory",
	[25] = "background allocation failure",
	[FINALIZE_MINOR] = "finalize concurrent MinorMS",
	[27] = "CppHeap allocation failure",
	[28] = "frozen",
	[29] = "idle context disposal",
	[30] = "finalize MinorMS for major GC",
};

/* A process's `task` directory has two links, and one more for each thread. */
static bool has_one_thread(const struct process *process)
{
	struct stat tasks;

	return fstatat(process_dirfd(process), "task", &tasks, 0) == 0 && tasks.st_nlink == 3;
}

/* node::per_process::metadata begins with the version, as a std::string. */
static enum presence read_version(struct instance *instance, struct error *err)
{
	uint64_t metadata = hosted_export(instance, "_ZN4node11per_process8metadataE"), text;

	if (!metadata || !process_read(instance->process, metadata, &text, sizeof(text)))
		return RUNTIME_READY;
	/* Until it starts a thread it may copy its code to huge pages, with any breakpoints. */
	if (!text || has_one_thread(instance->process)) {
		fail(err, "Node.js has not begun to run");
		return RUNTIME_STARTING;
	}
	instance->version = process_read_text(instance->process, text, MAX_VERSION_SIZE);
	if (instance->version && !g_ascii_isdigit(*instance->version))
		g_clear_pointer(&instance->version, g_free);
	return RUNTIME_READY;
}

static enum presence node_recognise(struct instance *instance, const GPtrArray *mappings,
				    struct error *err)
{
	enum presence presence = hosted_recognise(instance, mappings, &search, err);

	if (presence != RUNTIME_READY)
		return presence;
	instance->collector = g_strdup("V8");
	return read_version(instance, err);
}

static void plan_heap(struct plan *plan, const struct image *image, const struct symbols *symbols)
{
	struct node_state *state = PLAN_ADAPTER_STATE(plan, struct node_state);
	struct error why;

	if (!node_heap_find(image, symbols, &state->heap, &why)) {
		plan_unavailable(plan, "heap", "%s", why.text);
		return;
	}
	plan_provides(plan, "heap", "symbols");
	if (!state->heap.limit_load_count)
		plan_unavailable(plan, "heap.limit",
				 "the code of %s does not show where V8 keeps its heap's limit",
				 image_name(image));
}

/* Takes over `symbols`, which may be NULL. A build exports all of V8's insides, or none. */
static bool plan_with(struct plan *plan, struct image *image, struct symbols *symbols)
{
	bool found = symbols && plan_try(plan, "pauses", PROBES_REQUIRED, image, symbols, probes);

	if (found && !plan->pauses_only) {
		plan_provides(plan, "collections", "symbols");
		plan_heap(plan, image, symbols);
	}
	symbols_free(symbols);
	return found;
}

static bool node_plan(struct instance *instance, const struct trace_options *options,
		      struct plan *plan, struct error *err)
{
	struct node_state *state = PLAN_ADAPTER_STATE(plan, struct node_state);
	struct image *image = hosted_image(instance);

	/* Newer builds do not export V8's insides. The full table is the larger by far. */
	if (!plan_with(plan, image, symbols_load_exported(image, NULL)) &&
	    !plan_with(plan, image, symbols_load_mapped(image, instance->process, NULL)))
		return fail(err,
			    "%s has no symbols for the pauses of V8's GCTracer; gctrace needs "
			    "Node.js 18 or later, and its debug package if it is stripped",
			    image_name(image));
	state->collections = !options->pauses_only;
	plan_unavailable(plan, INCREMENTAL_MARKING_FEATURE,
			 "its steps between pauses have no probe");
	hosted_plan_limits(instance, options, plan);
	return true;
}

static char *reason_name(const struct instance *instance, unsigned int reason)
{
	if (reason == FINALIZE_MINOR && instance->version &&
	    g_ascii_strtoull(instance->version, NULL, 10) <= LAST_WITH_MINOR_MC)
		return g_strdup("finalize MinorMC");
	return reason < G_N_ELEMENTS(reasons) ? g_strdup(reasons[reason])
					      : g_strdup_printf("reason %u", reason);
}

static char *node_name_of(struct instance *instance, uint64_t name)
{
	uint64_t number = name & NODE_NUMBER_MASK;

	if (name - number == NODE_REASONS)
		return reason_name(instance, (unsigned int)number);
	if (name - number == NODE_WORKER_PAUSES && number < NODE_COLLECTOR_COUNT)
		return g_strconcat(collectors[number], " (worker)", NULL);
	return HOSTED_NAME(collectors, number);
}

const struct runtime node_runtime = {
	.name = "node",
	.recognise = node_recognise,
	.plan = node_plan,
	.name_of = node_name_of,
	.free_state = hosted_free,
};
