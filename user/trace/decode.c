#include "trace/decode.h"

#include "base/printable.h"
#include "model/histogram.h"
#include "trace/decode_why.h"

#include <gctrace/translate.h>

static struct maybe maybe_ns(uint64_t ns)
{
	return ns == UNKNOWN_NS ? (struct maybe){ 0 } : known(ns);
}

static struct maybe unless_zero(uint64_t value)
{
	return (struct maybe){ value != 0, value };
}

static const char *name_in(struct record *record, struct target *target, uint64_t name)
{
	return record_text(record, target_name(target, name));
}

static const char *text_in(struct record *record, const char *bytes, size_t size)
{
	return *bytes ? record_keep(record, valid_text(bytes, size)) : NULL;
}

static void copy_figures(struct maybe *into, const struct figures *figures)
{
	for (unsigned int i = 0; i < FIGURE_COUNT; i++)
		if (figures->known >> i & 1)
			into[i] = known(figures->values[i]);
}

static struct record *decode_pause(struct target *target, const struct pause_event *event,
				   size_t size)
{
	struct record *record = record_new(RECORD_PAUSE);
	struct pause *pause = &record->pause;

	pause->operation = name_in(record, target, event->operation);
	pause->gc = event->gc;
	pause->domain = unless_zero(event->domain);
	pause->duration_ns = known(event->header.duration_ns);
	pause->ttsp_ns = maybe_ns(event->ttsp_ns);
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
	copy_figures(collection->figures, &event->figures);
	g_qsort_with_data(phases, event->phase_count, sizeof(*phases), phase_order, NULL);
	for (uint16_t i = 0; i < event->phase_count; i++) {
		struct timed_phase phase = { name_in(record, target, phases[i].name),
					     known(phases[i].level), phases[i].concurrent,
					     maybe_ns(phases[i].duration_ns) };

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

struct summing {
	struct map_reader maps; /* first, so that it leads back here */
	struct target *target;
	struct tallies *tallies;
};

static void each_entry(const struct map_reader *reader, const char *map, entry_fn visit,
		       void *context)
{
	const struct target *target = ((const struct summing *)reader)->target;

	kernel_each_entry(target->kernel, map, target->slot->id, visit, context);
}

/* Names that differ in the kernel may read the same, and then share a histogram. */
static void add_chunk(const void *entry_key, const void *value, void *context)
{
	const struct histogram_key *key = entry_key;
	const struct histogram_chunk *chunk = value;
	const struct summing *summing = context;
	struct histogram like = {
		.name = histogram_name(key->kind),
		.label = target_name(summing->target, key->label),
		.level = { key->kind == HISTOGRAM_PHASE, key->level },
		.concurrent = key->concurrent,
	};
	struct tally *tally = tallies_get(summing->tallies, &like);

	tally->sum_ns += chunk->sum_ns;
	tally->max_ns = MAX(tally->max_ns, chunk->max_ns);
	for (uint32_t i = 0; i < CHUNK_BUCKETS; i++)
		tally->counts[key->chunk * CHUNK_BUCKETS + i] += chunk->buckets[i];
}

static void look_up_label(const void *key, const void *value G_GNUC_UNUSED, void *target)
{
	target_name(target, ((const struct histogram_key *)key)->label);
}

void decode_look_up_labels(struct target *target)
{
	kernel_each_entry(target->kernel, "histograms", target->slot->id, look_up_label, target);
}

struct record *decode_summary(struct target *target)
{
	const struct runtime *runtime = target->instance->runtime;
	const struct target_slot *slot = target->slot;
	struct record *record = record_new(RECORD_SUMMARY);
	struct summary *summary = &record->summary;
	g_autoptr(tallies_t) tallies = tallies_new();
	struct summing summing = { { each_entry }, target, tallies };

	each_entry(&summing.maps, "histograms", add_chunk, &summing);
	tallies_store(tallies, record);

	uint64_t now_ns = target->stopped_at_ns ? target->stopped_at_ns : kernel_clock_ns();

	target_stamp(target, record, now_ns);
	summary->final = target->stopped_at_ns != 0;
	summary->traced_ns = known(now_ns - slot->live_since_ns);
	summary->lost = known(0);
	for (unsigned int i = 0; i < LOSS_COUNT; i++) {
		summary->lost_by[i] = unless_zero(slot->lost[i]);
		summary->lost.value += summary->lost_by[i].value;
	}
	copy_figures(summary->figures, &slot->sums);
	for (unsigned int i = 0; i < FIGURE_COUNT; i++)
		if (!figure_is_summed(i))
			summary->figures[i] = (struct maybe){ 0 };
	decode_why(record, &summary->why, &slot->why, true);
	if (runtime->summarise)
		runtime->summarise(target->instance, &summing.maps, record);
	instance_amend(target->instance, record);
	return record;
}
