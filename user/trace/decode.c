#include "trace/decode.h"

#include "base/printable.h"
#include "trace/decode_why.h"

#include <gctrace/translate.h>

static struct maybe maybe_ns(uint64_t ns)
{
	return ns == UNKNOWN_NS ? (struct maybe){ 0 } : known(ns);
}

static const char *name_in(struct record *record, struct target *target, uint64_t name)
{
	return record_text(record, target_name(target, name));
}

static const char *text_in(struct record *record, const char *bytes, size_t size)
{
	return *bytes ? record_keep(record, valid_text(bytes, size)) : NULL;
}

void decode_figures(struct maybe *into, const struct figures *figures)
{
	for (unsigned int i = 0; i < FIGURE_COUNT; i++)
		if (figures->known >> i & 1)
			into[i] = known(figures->values[i]);
}

void decode_pools(struct record *record, pool_list_t *into, const struct pool_uses *pools)
{
	for (unsigned int i = 0; i < GCTRACE_POOL_COUNT; i++) {
		const struct pool_use *use = &pools->of[i];

		if (pools->known >> i & 1)
			*RECORD_APPEND(record, *into) = (struct memory_pool){
				record_translate(record, gctranslate_pool, i),
				known(use->before),
				known(use->after),
				{ use->max != NO_MAXIMUM, use->max == NO_MAXIMUM ? 0 : use->max },
			};
	}
}

static struct record *decode_pause(struct target *target, const struct pause_event *event,
				   size_t size)
{
	struct record *record =
		record_new(event->header.type == EVENT_PAUSE ? RECORD_PAUSE : RECORD_OPEN_PAUSE);
	struct pause *pause = &record->pause;

	pause->operation = name_in(record, target, event->operation);
	pause->gc = event->gc;
	pause->partial = event->partial;
	pause->unfinished = event->unfinished;
	pause->domain = unless_zero(event->domain);
	pause->duration_ns = known(event->header.duration_ns);
	pause->ttsp_ns = maybe_ns(event->ttsp_ns);
	pause->requester = text_in(record, event->requester, THREAD_NAME_SIZE);
	for (uint32_t i = 0; i < event->gc_count; i++)
		*RECORD_APPEND(record, pause->gc_ids) = event->gc_ids[i];
	if (size > sizeof(*event))
		decode_why(record, &pause->why, &((const struct explained_pause_event *)event)->why,
			   size == sizeof(struct explained_pause_event));
	return record;
}

static int phase_order(gconstpointer first, gconstpointer second, gpointer unused G_GNUC_UNUSED)
{
	const struct phase *a = first, *b = second;

	if (a->start_ns != b->start_ns)
		return a->start_ns < b->start_ns ? -1 : 1;
	return (a->level > b->level) - (a->level < b->level);
}

static bool all_have_starts(const struct phase *phases, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (phases[i].start_ns == UNKNOWN_NS)
			return false;
	return true;
}

/* A collection that was under way at the attach may count from later than its first phase. */
static struct maybe offset_of(const struct phase *phase, const struct event_header *collection)
{
	if (phase->start_ns == UNKNOWN_NS || phase->start_ns < collection->start_ns)
		return (struct maybe){ 0 };
	return known(phase->start_ns - collection->start_ns);
}

static struct record *decode_collection(struct target *target, const struct collection_event *event)
{
	struct record *record = record_new(RECORD_COLLECTION);
	struct collection *collection = &record->collection;
	g_autofree struct phase *phases =
		g_memdup2(event->phases, event->phase_count * sizeof(*phases));

	collection->gc_id = known(event->gc_id);
	collection->domain = unless_zero(event->domain);
	collection->kind = name_in(record, target, NAME(NAME_KIND, event->kind));
	collection->cause = name_in(record, target, event->cause);
	collection->concurrent = event->concurrent;
	collection->partial = event->partial;
	collection->duration_ns = maybe_ns(event->header.duration_ns);
	collection->trigger_thread = text_in(record, event->trigger_thread, THREAD_NAME_SIZE);
	collection->requester = text_in(record, event->requester, THREAD_NAME_SIZE);
	decode_figures(collection->figures, &event->figures);
	decode_pools(record, &collection->pools, &event->pools);
	collection->trigger_is_humongous = event->trigger_is_humongous;
	if (event->failure)
		collection->failure = record_translate(record, gctranslate_failure, event->failure);
	collection->evacuation_failed = event->failure == GCTRACE_FAILURE_EVACUATION ||
					event->failure == GCTRACE_FAILURE_PROMOTION;
	if (all_have_starts(phases, event->phase_count))
		g_qsort_with_data(phases, event->phase_count, sizeof(*phases), phase_order, NULL);
	for (uint16_t i = 0; i < event->phase_count; i++) {
		struct timed_phase phase = {
			.name = name_in(record, target, phases[i].name),
			.level = known(phases[i].level),
			.concurrent = phases[i].concurrent,
			.offset_ns = offset_of(&phases[i], &event->header),
			.duration_ns = maybe_ns(phases[i].duration_ns),
			.workers = unless_zero(phases[i].workers),
		};

		*RECORD_APPEND(record, collection->phases) = phase;
	}
	return record;
}

static struct record *decode_stall(struct target *target, const struct stall_event *event)
{
	struct record *record = record_new(RECORD_STALL);

	record->stall = (struct stall){
		.kind = name_in(record, target, event->kind),
		.thread = text_in(record, event->thread, THREAD_NAME_SIZE),
		.duration_ns = maybe_ns(event->header.duration_ns),
		.bytes = unless_zero(event->bytes),
		.count = unless_zero(event->count),
		.lower_bound = event->lower_bound,
		.unfinished = event->unfinished,
	};
	return record;
}

static struct record *decode_status(const struct status_event *event)
{
	struct record *record = record_new(RECORD_STATUS);

	record->status = (struct status){
		.from = record_translate(record, gctranslate_concurrent_status, event->from),
		.to = record_translate(record, gctranslate_concurrent_status, event->to),
		.duration_ns = maybe_ns(event->header.duration_ns),
	};
	return record;
}

static struct record *decode_compile(const struct compile_event *event)
{
	struct record *record = record_new(RECORD_COMPILE);

	record->compile = (struct compile){
		.method = text_in(record, event->method, METHOD_NAME_SIZE),
		.tier = unless_zero(event->tier),
		.result = record_translate(record, gctranslate_jit_result, event->result),
		.duration_ns = maybe_ns(event->header.duration_ns),
	};
	if (event->role)
		record->compile.role = record_translate(record, gctranslate_jit_role, event->role);
	return record;
}

static struct record *decode_by_type(struct target *target, const void *event, size_t size)
{
	const struct runtime *runtime = target->instance->runtime;

	switch (((const struct event_header *)event)->type) {
	case EVENT_PAUSE:
	case EVENT_OPEN_PAUSE:
		return decode_pause(target, event, size);
	case EVENT_COLLECTION:
		return decode_collection(target, event);
	case EVENT_STALL:
		return decode_stall(target, event);
	case EVENT_STATUS:
		return decode_status(event);
	case EVENT_COMPILE:
		return decode_compile(event);
	case EVENT_STACK:
		runtime->take_stack(target->instance, event,
				    wall_time_of(((const struct event_header *)event)->start_ns),
				    lookups_stack(target->lookups, event, size));
		return NULL;
	default:
		return runtime->decode ? runtime->decode(target->instance, event, size) : NULL;
	}
}

struct record *decode_event(struct target *target, const struct event_header *event, size_t size)
{
	struct record *record = decode_by_type(target, event, size);

	if (record) {
		target_stamp(target, record, event->start_ns);
		instance_amend(target->instance, record);
	}
	return record;
}
