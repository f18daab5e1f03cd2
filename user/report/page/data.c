#include "report/page/data.h"

#include "model/words.h"
#include "report/page/columns.h"
#include "report/page/comparison_json.h"
#include "report/page/packed.h"
#include "report/page/target_json.h"

#define MAX_WARNINGS 20
/* Each part takes what it needs of the room that is left, up to this percentage. */
#define TARGETS_SHARE 45
#define COMPARISONS_SHARE 20
#define HEAP_SHARE 8
#define STALLS_SHARE 10
#define CYCLES_SHARE 10
#define PAUSES_SHARE 95
/* The page shows three. Sizes are shown in powers of 1,024, which takes one more. */
#define DURATION_DIGITS 3
#define SIZE_DIGITS 4
#define KEY_AND_COMMA_BYTES 20

struct draft {
	json_object *data;
	size_t room; /* that is left */
};

static void add(struct draft *draft, const char *key, json_object *value)
{
	draft->room -= MIN(draft->room, inert_size(value) + KEY_AND_COMMA_BYTES);
	json_add(draft->data, key, value);
}

static size_t share(const struct draft *draft, size_t percent)
{
	return draft->room / 100 * percent;
}

static json_object *warnings_json(const GPtrArray *warnings)
{
	json_object *list = json_object_new_array();

	for (guint i = 0; i < MIN(warnings->len, MAX_WARNINGS); i++)
		json_object_array_add(list, page_name(warnings->pdata[i]));
	return list;
}

/* [key, words] for each cause in a key, up to NO_CAUSE. */
static json_object *cause_names(void)
{
	json_object *causes = json_object_new_array();

	for (unsigned int cause = 0; cause < GCTRACE_DELAY_COUNT; cause++)
		json_object_array_add(
			causes,
			JSON_ARRAY(
				json_text(words_of(gctranslate_delay, known(cause)).text),
				json_text(words_of(gctranslate_delay_words, known(cause)).text)));
	json_object_array_add(causes, JSON_ARRAY(json_text("none"), json_text("cause not traced")));
	return causes;
}

/* Sets `places`, by a target's number in the timeline, to its place in the list or to -1. */
static json_object *targets_json(struct timeline *timeline, const GPtrArray *targets, int *places,
				 size_t room)
{
	g_autoptr(GPtrArray) ranked = targets_worst_first(targets);
	json_object *list = json_object_new_array();
	size_t size = 0;

	for (guint i = 0; i < ranked->len; i++) {
		const struct target_report *target = ranked->pdata[i];
		g_autoptr(json_object) entry = target_json(target);

		size += inert_size(entry) + 1;
		if (size > room)
			break;
		json_object_array_add(list, g_steal_pointer(&entry));
		places[timeline_target(timeline, target->pid, target->id)] = (int)i;
		if (target->unended)
			timeline_add(timeline, target->unended);
	}
	return list;
}

json_object *page_data(struct timeline *timeline, const GPtrArray *targets,
		       const GPtrArray *comparisons, const GPtrArray *warnings, size_t room)
{
	struct draft draft = { json_object_new_object(), room };
	size_t numbers = g_hash_table_size(timeline->targets) + targets->len;
	g_autofree int *places = g_new(int, numbers);

	for (size_t i = 0; i < numbers; i++)
		places[i] = -1;

	json_object *list = targets_json(timeline, targets, places, share(&draft, TARGETS_SHARE));
	size_t shown = json_object_array_length(list);
	const struct {
		const char *key;
		struct series *series;
		unsigned int digits;
		size_t percent;
	} all[] = {
		{ "heap", &timeline->heap, SIZE_DIGITS, HEAP_SHARE },
		{ "stall", &timeline->events[EVENT_STALL], DURATION_DIGITS, STALLS_SHARE },
		{ "cycle", &timeline->events[EVENT_CYCLE], DURATION_DIGITS, CYCLES_SHARE },
		{ "pause", &timeline->events[EVENT_PAUSE], DURATION_DIGITS, PAUSES_SHARE },
	};

	add(&draft, "targets", list);
	add(&draft, "omitted", json_count(targets->len - shown));
	if (comparisons)
		add(&draft, "comparisons",
		    comparisons_json(comparisons, share(&draft, COMPARISONS_SHARE)));
	add(&draft, "warnings", warnings_json(warnings));
	add(&draft, "causes", cause_names());
	add(&draft, "names", packed_json(names_json(timeline->names)));
	for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
		series_arrange(all[i].series, places);
		add(&draft, all[i].key,
		    series_json(all[i].series, shown, all[i].digits,
				share(&draft, all[i].percent)));
	}
	add(&draft, "details",
	    details_json(timeline->details, timeline->events, places, share(&draft, 99)));
	/* Writing the data out takes copies of it. */
	for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
		series_clear(all[i].series);
	return draft.data;
}
