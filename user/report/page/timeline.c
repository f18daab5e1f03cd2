#include "report/page/timeline.h"

#include "model/why.h"
#include "output/text/title.h"
#include "report/page/event_json.h"
#include "report/report.h"

/* About as many as a page has room for. */
#define MAX_PAUSE_ROWS 1250000
#define MAX_OTHER_ROWS 150000

G_STATIC_ASSERT(SUM_OF_WAITS < 1 << CAUSE_BITS && REPORT_MAX_TARGETS < UINT16_MAX);

struct target_number {
	uint64_t pid;
	uint64_t id;
	uint16_t number;
};

static gboolean same_target(gconstpointer first, gconstpointer second)
{
	const struct target_number *a = first, *b = second;

	return a->pid == b->pid && a->id == b->id;
}

static guint target_hash(gconstpointer key)
{
	const struct target_number *target = key;

	return g_int64_hash(&target->pid) ^ g_int64_hash(&target->id) << 8;
}

void timeline_init(struct timeline *timeline)
{
	for (enum event_kind kind = 0; kind < EVENT_KINDS; kind++)
		series_init(&timeline->events[kind],
			    kind == EVENT_PAUSE ? MAX_PAUSE_ROWS : MAX_OTHER_ROWS);
	series_init(&timeline->heap, MAX_OTHER_ROWS);
	timeline->details = details_new();
	timeline->names = names_new();
	timeline->targets = g_hash_table_new_full(target_hash, same_target, g_free, NULL);
}

void timeline_clear(struct timeline *timeline)
{
	for (enum event_kind kind = 0; kind < EVENT_KINDS; kind++)
		series_clear(&timeline->events[kind]);
	series_clear(&timeline->heap);
	details_free(timeline->details);
	names_free(timeline->names);
	g_hash_table_unref(timeline->targets);
}

uint16_t timeline_target(struct timeline *timeline, uint64_t pid, uint64_t id)
{
	struct target_number key = { pid, id, (uint16_t)g_hash_table_size(timeline->targets) };
	const struct target_number *known_before = g_hash_table_lookup(timeline->targets, &key);

	if (known_before)
		return known_before->number;
	g_hash_table_add(timeline->targets, g_memdup2(&key, sizeof(key)));
	return key.number;
}

static struct sample sample_of(struct timeline *timeline, const struct record *record,
			       const char *name, unsigned int cause, uint64_t value)
{
	return (struct sample){
		.time_ns = record->time_ns.value,
		.value = value,
		.sum = value,
		.count = 1,
		.target = timeline_target(timeline, record->pid.value, record->target.value),
		.key = KEY(names_number(timeline->names, name), cause),
	};
}

static void add_event(struct timeline *timeline, enum event_kind kind, const struct record *record,
		      struct sample event)
{
	series_add(&timeline->events[kind], &event);
	if (details_want(timeline->details, kind, &event))
		details_add(timeline->details, kind, &event, event_json(record, timeline->names));
}

static void add_pause(struct timeline *timeline, const struct record *record)
{
	enum gctrace_delay ranked[GCTRACE_DELAY_COUNT];
	unsigned int cause = why_rank(&record->pause.why, ranked) ? ranked[0] : NO_CAUSE;
	g_autofree char *title = pause_title(record);

	add_event(timeline, EVENT_PAUSE, record,
		  sample_of(timeline, record, title, cause, record->pause.duration_ns.value));
}

static void add_stall(struct timeline *timeline, const struct record *record)
{
	const struct stall *stall = &record->stall;
	bool is_sum = stall->count.known || stall->lower_bound;
	struct sample event = sample_of(timeline, record, stall->kind ?: "Stall",
					is_sum ? SUM_OF_WAITS : NO_CAUSE, stall->duration_ns.value);

	event.count = (uint32_t)CLAMP(stall->count.value, 1, INT32_MAX);
	if (stall->duration_ns.known)
		add_event(timeline, EVENT_STALL, record, event);
}

static void add_heap(struct timeline *timeline, const struct record *record, const char *name,
		     struct maybe value)
{
	if (!value.known)
		return;

	struct sample sample = sample_of(timeline, record, name, NO_CAUSE, value.value);

	sample.time_ns += record->collection.duration_ns.value;
	series_add(&timeline->heap, &sample);
}

static void add_collection(struct timeline *timeline, const struct record *record)
{
	static const struct {
		const char *name;
		enum figure figure;
	} drawn[] = {
		{ "heap_before", FIGURE_HEAP_BEFORE },
		{ "heap_after", FIGURE_HEAP_AFTER },
		{ "heap_max_bytes", FIGURE_HEAP_MAX_BYTES },
		{ "live_bytes", FIGURE_LIVE_BYTES },
		{ "allocated_bytes", FIGURE_ALLOCATED_BYTES },
		{ "allocation_ns", FIGURE_ALLOCATION_NS },
	};
	const struct collection *collection = &record->collection;

	for (size_t i = 0; i < G_N_ELEMENTS(drawn); i++)
		add_heap(timeline, record, drawn[i].name, collection->figures[drawn[i].figure]);
	for (size_t i = 0; i < MIN(collection->pools.count, GCTRACE_POOL_COUNT); i++) {
		g_autofree char *name = g_strconcat("pool ", collection->pools.items[i].name, NULL);

		add_heap(timeline, record, name, collection->pools.items[i].after);
	}
	if (collection->joined)
		return;

	g_autofree char *title = collection_title(collection);

	add_event(timeline, EVENT_CYCLE, record,
		  sample_of(timeline, record, title, NO_CAUSE, collection->duration_ns.value));
}

void timeline_add(struct timeline *timeline, const struct record *record)
{
	if (record->type == RECORD_PAUSE)
		add_pause(timeline, record);
	else if (record->type == RECORD_STALL)
		add_stall(timeline, record);
	else if (record->type == RECORD_COLLECTION)
		add_collection(timeline, record);
}
