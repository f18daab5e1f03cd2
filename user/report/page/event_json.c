#include "report/page/event_json.h"

#include "model/frames.h"
#include "model/why.h"
#include "output/text/evacuation.h"
#include "output/text/title.h"
#include "output/text/why.h"
#include "report/page/columns.h"

#define MAX_ITEMS 256
/* As many as are ever shown of a duration. Phases are most of a description. */
#define PHASE_DIGITS 3

static const struct style unwrapped = { .width = UNLIMITED_WIDTH };

json_object *maybe_json(struct maybe value)
{
	return value.known ? json_count(value.value) : NULL;
}

static json_object *mark(bool is_set)
{
	return is_set ? json_count(1) : NULL;
}

static json_object *unless_empty(json_object *list)
{
	if (json_object_array_length(list))
		return list;
	json_object_put(list);
	return NULL;
}

static json_object *paragraph_unless_empty(GString *text)
{
	return *g_strstrip(text->str) ? page_paragraph(text->str) : NULL;
}

json_object *causes_json(const struct why *why)
{
	enum gctrace_delay ranked[GCTRACE_DELAY_COUNT];
	size_t count = why_rank(why, ranked);
	json_object *parts = json_object_new_array();

	for (size_t i = 0; i < count; i++)
		json_object_array_add(parts, JSON_ARRAY(json_count(ranked[i]),
							json_count(why->ns[ranked[i]].value)));
	return unless_empty(parts);
}

json_object *evacuation_json(const struct maybe *figures)
{
	g_autoptr(GString) text = g_string_new(NULL);

	put_evacuation(&(struct writer){ .style = &unwrapped, .out = text }, "", figures);
	return paragraph_unless_empty(text);
}

static json_object *explanation_json(const struct pause *pause)
{
	g_autoptr(GString) text = g_string_new(NULL);

	put_why(&(struct writer){ .style = &unwrapped, .out = text }, pause);
	return paragraph_unless_empty(text);
}

static json_object *stack_json(const char *const *frames, size_t count)
{
	json_object *list = json_object_new_array();

	for (size_t i = 0; i < MIN(count, MAX_ITEMS); i++)
		json_object_array_add(list, page_name(frames[i]));
	if (count > MAX_ITEMS)
		json_object_array_add(list, json_text(FRAMES_CUT));
	return unless_empty(list);
}

/* A number from names.h where it has room, as the same few come in every collection. */
static json_object *name_json(struct names *names, const char *name)
{
	unsigned int number = names_number(names, name ?: "?");

	return number == OTHER_NAME ? page_name(name ?: "?") : json_count(number);
}

/* Unlike JSON_ARRAY(), it has a null for an absent item. Those at the end are left out. */
static json_object *tuple(json_object *const *items, size_t count)
{
	json_object *list = json_object_new_array_ext((int)count);

	while (count && !items[count - 1])
		count--;
	for (size_t i = 0; i < count; i++)
		json_object_array_add(list, items[i]);
	return list;
}

/* [name, level, ns, offset in ns, concurrent, workers] */
static json_object *phases_json(const struct collection *collection, struct names *names)
{
	json_object *list = json_object_new_array();

	for (size_t i = 0; i < MIN(collection->phases.count, MAX_ITEMS); i++) {
		const struct timed_phase *phase = &collection->phases.items[i];
		struct maybe ns = { phase->duration_ns.known,
				    rounded_to(PHASE_DIGITS, phase->duration_ns.value) };
		json_object *items[] = {
			name_json(names, phase->name),
			json_count(phase->level.value),
			maybe_json(ns),
			maybe_json(phase->offset_ns),
			mark(phase->concurrent),
			phase->workers.value > 1 ? maybe_json(phase->workers) : NULL,
		};

		json_object_array_add(list, tuple(items, G_N_ELEMENTS(items)));
	}
	return unless_empty(list);
}

/* [name, before, after, limit] */
static json_object *pools_json(const pool_list_t *pools, struct names *names)
{
	json_object *list = json_object_new_array();

	for (size_t i = 0; i < MIN(pools->count, MAX_ITEMS); i++) {
		const struct memory_pool *pool = &pools->items[i];
		json_object *items[] = { name_json(names, pool->name), maybe_json(pool->before),
					 maybe_json(pool->after), maybe_json(pool->max) };

		json_object_array_add(list, tuple(items, G_N_ELEMENTS(items)));
	}
	return unless_empty(list);
}

static json_object *collection_json(const struct collection *collection, struct names *names)
{
	const struct maybe *figures = collection->figures;
	g_autofree char *title = collection_title(collection);

	return JSON_OBJECT({ "title", name_json(names, title) },
			   { "id", maybe_json(collection->gc_id) },
			   { "concurrent", mark(collection->concurrent) },
			   { "partial", mark(collection->partial) },
			   { "before", maybe_json(figures[FIGURE_HEAP_BEFORE]) },
			   { "after", maybe_json(figures[FIGURE_HEAP_AFTER]) },
			   { "live", maybe_json(figures[FIGURE_LIVE_BYTES]) },
			   { "promoted", maybe_json(figures[FIGURE_PROMOTED_BYTES]) },
			   { "objects", maybe_json(figures[FIGURE_OBJECTS_COLLECTED]) },
			   { "pools", pools_json(&collection->pools, names) },
			   { "phases", phases_json(collection, names) },
			   { "evacuation", evacuation_json(figures) },
			   { "requester", page_name(collection->requester) },
			   { "thread", page_name(collection->trigger_thread) },
			   { "bytes", maybe_json(figures[FIGURE_TRIGGER_BYTES]) },
			   { "stack", stack_json(collection->trigger_stack.items,
						 collection->trigger_stack.count) });
}

static json_object *pause_json(const struct pause *pause, struct names *names)
{
	json_object *ids = json_object_new_array(), *collections = json_object_new_array();

	for (size_t i = 0; i < MIN(pause->gc_ids.count, MAX_ITEMS); i++)
		json_object_array_add(ids, json_count(pause->gc_ids.items[i]));
	for (size_t i = 0; i < pause->collections.count; i++)
		json_object_array_add(collections,
				      collection_json(pause->collections.items[i], names));
	return JSON_OBJECT(
		{ "operation", pause->operation ? name_json(names, pause->operation) : NULL },
		{ "ids", unless_empty(ids) }, { "domain", maybe_json(pause->domain) },
		{ "partial", mark(pause->partial) }, { "ttsp", maybe_json(pause->ttsp_ns) },
		{ "causes", causes_json(&pause->why) }, { "why", explanation_json(pause) },
		{ "requester", page_name(pause->requester) },
		{ "stack", stack_json(pause->requester_stack.items, pause->requester_stack.count) },
		{ "collections", unless_empty(collections) });
}

json_object *event_json(const struct record *event, struct names *names)
{
	const struct stall *stall = &event->stall;

	if (event->type == RECORD_PAUSE)
		return pause_json(&event->pause, names);
	if (event->type == RECORD_COLLECTION)
		return collection_json(&event->collection, names);
	return JSON_OBJECT(
		{ "thread", page_name(stall->thread) }, { "bytes", maybe_json(stall->bytes) },
		{ "waits", maybe_json(stall->count) }, { "lower_bound", mark(stall->lower_bound) },
		{ "unfinished", mark(stall->unfinished) });
}
