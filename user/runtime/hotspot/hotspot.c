/* The HotSpot module: ties its parts to struct runtime. */
#include "runtime/hotspot/agent.h"
#include "runtime/hotspot/current_pause.h"
#include "runtime/hotspot/flags.h"
#include "runtime/hotspot/gc.h"
#include "runtime/hotspot/jit.h"
#include "runtime/hotspot/peek.h"
#include "runtime/hotspot/recognise.h"
#include "runtime/hotspot/safepoint.h"
#include "runtime/hotspot/samples.h"
#include "runtime/hotspot/sizes.h"
#include "runtime/hotspot/stacks.h"
#include "runtime/hotspot/stalls.h"

#define MAX_NAME 256

static bool hotspot_plan(struct instance *instance, const struct trace_options *options,
			 struct plan *plan, struct error *err)
{
	struct jvm *jvm = instance->state;
	g_autoptr(symbols_t) symbols = symbols_load_mapped(jvm->image, jvm->process, err);
	struct planning planning = { jvm, symbols, options, plan,
				     PLAN_ADAPTER_STATE(plan, struct hotspot_state) };

	if (!symbols || !agent_plan(&planning, safepoint_plan(&planning, err), err))
		return false;
	instance->clocks = safepoint_clocks(&planning);
	current_pause_plan(&planning);
	requester_plan(&planning);
	if (!options->pauses_only) {
		gc_plan(&planning);
		stalls_plan(&planning);
	}
	jit_plan(&planning);
	if (!jvm->saved_blocks)
		jvm->saved_blocks = peek_blocks_new();
	stacks_plan(&planning);
	samples_plan(&planning);
	return true;
}

static char *hotspot_name_of(struct instance *instance, uint64_t name)
{
	const struct jvm *jvm = instance->state;
	enum hotspot_name kind = name >> HOTSPOT_NAME_BITS;

	if (kind == HOTSPOT_NAME_TEXT)
		return image_read_text(jvm->image, name, MAX_NAME);
	if (gc_owns_name(kind))
		return gc_name(jvm, kind, HOTSPOT_NAME_VALUE(name));
	return operation_name(jvm, kind, HOTSPOT_NAME_VALUE(name));
}

static struct maybe flag(const struct jvm *jvm, const char *name)
{
	uint64_t value;

	return vmstructs_flag(jvm->structs, name, &value) && value ? known(value)
								   : (struct maybe){ 0 };
}

static void amend_pause(struct pause *pause)
{
	for (size_t i = 0; i < pause->gc_ids.count; i++)
		pause->gc_ids.items[i] &= ~GC_ID_IN_PAUSE;
	pause->gc = operation_is_gc(pause->operation, pause->gc_ids.count);
}

static void hotspot_amend(struct instance *instance, struct record *record)
{
	const struct jvm *jvm = instance->state;

	if (record->type == RECORD_PAUSE || record->type == RECORD_OPEN_PAUSE)
		amend_pause(&record->pause);
	if (record->type == RECORD_COLLECTION)
		record->collection.gc_id.value &= ~GC_ID_IN_PAUSE;
	if (record->type == RECORD_ATTACH || record->type == RECORD_INFO) {
		record->description.heap_max_bytes = flag(jvm, "MaxHeapSize");
		record->description.gc_threads = flag(jvm, "ParallelGCThreads");
		flags_describe(jvm, record);
	}
	if (record->type == RECORD_INFO)
		sizes_describe(jvm, record);
	stacks_amend(jvm->stacks, record);
}

static GPtrArray *hotspot_unwind(struct instance *instance, const void *event)
{
	return stacks_unwind(instance->state, event);
}

static void hotspot_resolve_samples(struct instance *instance, GPtrArray *samples)
{
	samples_resolve(instance->state, samples);
}

static bool hotspot_current_pause(struct instance *instance, bool is_open,
				  struct current_pause *out)
{
	return current_pause_read(instance->state, is_open, out);
}

static void hotspot_take_stack(struct instance *instance, const void *event, uint64_t time_ns,
			       GPtrArray *frames)
{
	stacks_take(((const struct jvm *)instance->state)->stacks, event, time_ns, frames);
}

static const GPtrArray *hotspot_stack_of(struct instance *instance, const struct count_key *row)
{
	return stacks_latest(((const struct jvm *)instance->state)->stacks, row->label,
			     row->thread);
}

static struct record *hotspot_decode(struct instance *instance, const void *event, size_t size)
{
	return gc_take(instance->state, event, size) ? NULL : agent_decode(instance, event, size);
}

static void hotspot_summarise(struct instance *instance, const struct map_reader *maps,
			      struct record *summary)
{
	jit_summarise(maps, summary);
	samples_summarise(instance->state, summary);
}

static void hotspot_free(void *state)
{
	struct jvm *jvm = state;

	g_ptr_array_unref(jvm->operation_names);
	stacks_free(jvm->stacks);
	samples_free(jvm->samples);
	g_clear_pointer(&jvm->saved_blocks, g_hash_table_unref);
	vmstructs_free(jvm->structs);
	g_clear_pointer(&jvm->image, image_unref);
	g_free(jvm);
}

/* The GC threads write the log, and any thread may update a counter in /tmp/hsperfdata_USER. */
static const struct runtime_waits own_waits = {
	.collector_threads = { "VM T", "GC T", "G1 M", "G1 C", "CMS ", "Shen", "ZDir", "ZDri",
			       "ZSta", "ZWor", "XDir", "XDri", "XSta", "XWor" },
	.background_threads = { "VM P", "C1 C", "C2 C", "Swee" },
	.directory = "hsperfda",
};

const struct runtime hotspot_runtime = {
	.name = "hotspot",
	.waits = &own_waits,
	.recognise = jvm_recognise,
	.plan = hotspot_plan,
	.name_of = hotspot_name_of,
	.unwind = hotspot_unwind,
	.resolve_samples = hotspot_resolve_samples,
	.current_pause = hotspot_current_pause,
	.take_stack = hotspot_take_stack,
	.stack_of = hotspot_stack_of,
	.amend = hotspot_amend,
	.decode = hotspot_decode,
	.summarise = hotspot_summarise,
	.free_state = hotspot_free,
};
