#include "runtime/hotspot/stacks.h"

#include "base/printable.h"
#include "model/frames.h"
#include "runtime/hotspot/ranking.h"
#include "runtime/hotspot/safepoint.h"
#include "runtime/hotspot/unwind.h"

#include <inttypes.h>

/* Stacks that agree in this many innermost frames share a row of the summary. */
#define RANKED_FRAMES 8
#define MAX_RANKED_STACKS 1024
#define OTHER_STACKS "[other stacks]"

static const struct probe_spec trigger_probes[] = {
	{ "hotspot_trigger_stack", SYMBOL("_ZN8GCTracer15report_gc_startE*") },
	{ 0 },
};

static const struct probe_spec requester_probes[] = {
	{ "hotspot_requester_stack", SYMBOL(SAFEPOINT_REACHED) },
	{ 0 },
};

/* Under ZGC and Shenandoah, the caller of System.gc() asks for no pause itself. */
static const struct probe_spec requester_and_caller_probes[] = {
	{ "hotspot_requester_stack", SYMBOL(SAFEPOINT_REACHED) },
	{ "hotspot_system_gc_stack", SYMBOL("JVM_GC") },
	{ 0 },
};

struct stacks {
	struct unwinder *unwinder;
	GHashTable *ranking;
	GHashTable *requester_ranking;
	GHashTable *latest; /* the frames of each thread's latest request, by request_key() */

	/* Of the last pause that a Java thread asked for. Its collections share the one stack. */
	GPtrArray *frames;
	uint32_t safepoint;
	uint32_t last_gc_id;

	/* Of the last such pause that was not for GC, and when it was copied, on the wall clock. */
	GPtrArray *requester_frames;
	uint32_t requested_safepoint;
	uint64_t requested_ns;
};

static bool find_statics(const struct planning *planning, struct hotspot_stacks *found,
			 struct error *err)
{
	const struct symbols *symbols = planning->symbols;

	found->vm_thread_at = symbols_address(symbols, "_ZN8VMThread10_vm_threadE");
	found->next_gc_id_at = symbols_address(symbols, "_ZN4GCId8_next_idE");
	found->safepoint_counter_at =
		symbols_address(symbols, "_ZN20SafepointSynchronize18_safepoint_counterE");
	/* JDK 8 takes the id inside the probed function, and later ones before it. */
	found->ids_ahead = planning->jvm->jdk > 8;
	return (found->vm_thread_at && planning->state->requesters.operation_at &&
		found->next_gc_id_at && found->safepoint_counter_at) ||
	       fail(err, NEEDS_SYMBOLS, image_name(planning->jvm->image));
}

static struct stacks *stacks_new(const struct planning *planning, struct error *err)
{
	struct hotspot_stacks *found = &planning->state->stacks;
	g_autoptr(unwinder_t) unwinder = unwinder_new(planning, &found->thread, err);

	if (!unwinder || !find_statics(planning, found, err))
		return NULL;

	struct stacks *stacks = g_new0(struct stacks, 1);

	stacks->unwinder = g_steal_pointer(&unwinder);
	stacks->ranking = ranking_new();
	stacks->requester_ranking = ranking_new();
	stacks->latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					       (GDestroyNotify)g_ptr_array_unref);
	return stacks;
}

static void add_probes(const struct planning *planning, const char *feature,
		       const struct probe_spec *specs)
{
	if (!plan_try(planning->plan, feature, PROBES_OPTIONAL, planning->jvm->image,
		      planning->symbols, specs))
		plan_unavailable(planning->plan, feature, "%s lacks a function that this needs",
				 image_name(planning->jvm->image));
}

void stacks_plan(const struct planning *planning)
{
	struct jvm *jvm = planning->jvm;
	struct error why;

	g_clear_pointer(&jvm->stacks, stacks_free);
	if (!planning->options->stacks)
		return;
	jvm->stacks = stacks_new(planning, &why);
	if (!jvm->stacks) {
		plan_unavailable(planning->plan, "stacks", "%s", why.text);
		plan_unavailable(planning->plan, "stacks.requester", "%s", why.text);
		return;
	}
	if (jvm->collector == COLLECTOR_SERIAL || jvm->collector == COLLECTOR_PARALLEL ||
	    jvm->collector == COLLECTOR_CMS || jvm->collector == COLLECTOR_G1) {
		add_probes(planning, "stacks", trigger_probes);
		add_probes(planning, "stacks.requester", requester_probes);
		return;
	}
	plan_unavailable(planning->plan, "stacks",
			 "only Serial, Parallel, CMS and G1 collect on behalf of one thread");
	add_probes(planning, "stacks.requester", requester_and_caller_probes);
}

/* `thread` has the kernel's form: it may be cut off anywhere, and need not end with a NUL. */
static char *request_key(uint64_t label, const char *thread)
{
	g_autofree char *name = valid_text(thread, THREAD_NAME_SIZE);

	return g_strdup_printf("%" PRIx64 " %s", label, name);
}

static void keep_latest(struct stacks *stacks, const struct stack_event *copy, GPtrArray *frames)
{
	g_autofree char *key = request_key(copy->label, copy->thread);

	if (g_hash_table_size(stacks->latest) < MAX_RANKED_STACKS ||
	    g_hash_table_contains(stacks->latest, key))
		g_hash_table_insert(stacks->latest, g_steal_pointer(&key), g_ptr_array_ref(frames));
}

const GPtrArray *stacks_latest(const struct stacks *stacks, uint64_t label, const char *thread)
{
	g_autofree char *key = request_key(label, thread);

	return stacks ? g_hash_table_lookup(stacks->latest, key) : NULL;
}

static void count_stack(GHashTable *ranking, const GPtrArray *frames)
{
	g_autoptr(GString) label = g_string_new(NULL);

	for (guint i = 0; i < frames->len && i <= RANKED_FRAMES; i++)
		g_string_append_printf(label, "%s%s", i ? " <- " : "",
				       i < RANKED_FRAMES ? (char *)frames->pdata[i] : FRAMES_CUT);

	bool has_room = g_hash_table_size(ranking) < MAX_RANKED_STACKS ||
			g_hash_table_contains(ranking, label->str);

	ranking_count(ranking, has_room ? label->str : OTHER_STACKS, 1);
}

GPtrArray *stacks_unwind(const struct jvm *jvm, const struct stack_event *copy)
{
	g_auto(unwinding_t) job = unwinding_begin(jvm, jvm->process);

	return unwind(jvm->stacks->unwinder, &job, &copy->stack);
}

static void take_requester(struct stacks *stacks, const struct stack_event *copy, uint64_t time_ns,
			   GPtrArray *frames)
{
	if (stacks->requester_frames && stacks->requested_safepoint == copy->safepoint)
		return;
	g_clear_pointer(&stacks->requester_frames, g_ptr_array_unref);
	if (!frames)
		return;
	stacks->requester_frames = g_ptr_array_ref(frames);
	stacks->requested_safepoint = copy->safepoint;
	stacks->requested_ns = time_ns;
	count_stack(stacks->requester_ranking, frames);
}

/* A stack comes just before its pause, and was copied after that began. */
static void amend_pause(const struct stacks *stacks, struct record *record)
{
	const GPtrArray *frames = stacks->requester_frames;

	for (guint i = 0;
	     frames && stacks->requested_ns >= record->time_ns.value && i < frames->len; i++)
		*RECORD_APPEND(record, record->pause.requester_stack) =
			record_text(record, frames->pdata[i]);
}

void stacks_take(struct stacks *stacks, const struct stack_event *copy, uint64_t time_ns,
		 GPtrArray *frames)
{
	if (frames)
		keep_latest(stacks, copy, frames);
	if (copy->of == STACK_OF_REQUESTER)
		take_requester(stacks, copy, time_ns, frames);
	if (copy->of != STACK_OF_TRIGGER)
		return;
	stacks->last_gc_id = copy->gc_id;
	if (stacks->frames && stacks->safepoint == copy->safepoint)
		return;
	g_clear_pointer(&stacks->frames, g_ptr_array_unref);
	if (!frames)
		return;
	stacks->frames = g_ptr_array_ref(frames);
	stacks->safepoint = copy->safepoint;
	count_stack(stacks->ranking, frames);
}

static const GPtrArray *frames_of(const struct stacks *stacks, const struct collection *collection)
{
	/* Earlier pauses' collections have gone by, so any id up to the last is this pause's. */
	if (!collection->concurrent && stacks->frames &&
	    collection->gc_id.value <= stacks->last_gc_id)
		return stacks->frames;
	if (!collection->requester)
		return NULL;
	return stacks_latest(stacks, HOTSPOT_NAME(GC_NAME_CAUSE, CAUSE_SYSTEM_GC),
			     collection->requester);
}

void stacks_amend(struct stacks *stacks, struct record *record)
{
	if (!stacks)
		return;
	if (record->type == RECORD_SUMMARY) {
		ranking_store(stacks->ranking, "triggering_stacks", record);
		ranking_store(stacks->requester_ranking, "requesting_stacks", record);
	}
	if (record->type == RECORD_PAUSE)
		amend_pause(stacks, record);

	const GPtrArray *frames =
		record->type == RECORD_COLLECTION ? frames_of(stacks, &record->collection) : NULL;

	for (guint i = 0; frames && i < frames->len; i++)
		*RECORD_APPEND(record, record->collection.trigger_stack) =
			record_text(record, frames->pdata[i]);
}

void stacks_free(struct stacks *stacks)
{
	if (!stacks)
		return;
	g_clear_pointer(&stacks->frames, g_ptr_array_unref);
	g_clear_pointer(&stacks->requester_frames, g_ptr_array_unref);
	g_hash_table_unref(stacks->ranking);
	g_hash_table_unref(stacks->requester_ranking);
	g_hash_table_unref(stacks->latest);
	unwinder_free(stacks->unwinder);
	g_free(stacks);
}
