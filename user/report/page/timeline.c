#include "report/page/timeline.h"

#include "model/why.h"
#include "output/text/text.h"
#include "output/text/why.h"

#include <inttypes.h>
#include <string.h>

#define POINTS_FOR_ALL 24000
#define MIN_POINTS 128
#define MAX_POINTS 6000
#define WORST_FOR_ALL 400
#define MIN_WORST 3
#define MAX_WORST 20

static void worst_free(gpointer data)
{
	struct worst_pause *worst = data;

	record_free(worst->record);
	g_ptr_array_unref(worst->collections);
	g_free(worst->event);
	g_free(worst->explanation);
	g_free(worst->details);
	g_free(worst);
}

struct timeline *timeline_new(void)
{
	struct timeline *timeline = g_new0(struct timeline, 1);

	timeline->pauses.points = g_array_new(FALSE, FALSE, sizeof(struct point));
	timeline->heap.points = g_array_new(FALSE, FALSE, sizeof(struct point));
	timeline->worst = g_ptr_array_new_with_free_func(worst_free);
	return timeline;
}

void timeline_free(struct timeline *timeline)
{
	g_array_unref(timeline->pauses.points);
	g_array_unref(timeline->heap.points);
	g_ptr_array_unref(timeline->worst);
	g_free(timeline);
}

static int time_order(gconstpointer first, gconstpointer second)
{
	const struct point *a = first, *b = second;

	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static void keep_largest(struct series *series)
{
	struct point *points = (struct point *)series->points->data;
	guint kept = 0, slot_start = 0;

	for (guint i = 0; i < series->points->len; i++) {
		struct point point = points[i];
		guint rival;

		if (points[slot_start].time_ns / series->slot_ns != point.time_ns / series->slot_ns)
			slot_start = kept;
		for (rival = slot_start; rival < kept && points[rival].group != point.group;)
			rival++;
		if (rival == kept)
			points[kept++] = point;
		else if (point.value > points[rival].value)
			points[rival] = point;
	}
	g_array_set_size(series->points, kept);
}

/* Slots double, so each new one is made of two old ones and no survivor is lost too early. */
static void thin(struct series *series, size_t limit)
{
	if (!series->slot_ns)
		series->slot_ns = 1000;
	g_array_sort(series->points, time_order);
	for (keep_largest(series); series->points->len > limit; keep_largest(series))
		series->slot_ns *= 2;
}

static size_t share_of_points(size_t targets)
{
	return CLAMP(POINTS_FOR_ALL / targets, MIN_POINTS, MAX_POINTS);
}

static void add_point(struct series *series, struct point point, size_t targets)
{
	g_array_append_val(series->points, point);
	series->seen++;
	if (series->points->len >= 2 * share_of_points(targets))
		thin(series, share_of_points(targets));
}

static char *event_of(const struct pause *pause)
{
	struct writer writer = { &(struct style){ 0 }, g_string_new(NULL) };

	put(&writer, "%s", pause->operation ? pause->operation : "pause");
	if (pause->unfinished)
		put(&writer, " (unfinished)");
	for (size_t i = 0; i < pause->gc_ids.count; i++)
		put(&writer, "%s%" PRIu64, i ? "," : ", GC ", pause->gc_ids.items[i]);
	for (size_t i = 0; i < pause->collections.count; i++) {
		const struct collection *collection = pause->collections.items[i];
		const struct maybe *figures = collection->figures;

		put(&writer, "%s%s", i ? " + " : ": ", collection->kind ? collection->kind : "GC");
		if (collection->cause)
			put(&writer, " (%s)", collection->cause);
		if (figures[FIGURE_HEAP_AFTER].known)
			put(&writer, " %s>%s", SIZE(figures[FIGURE_HEAP_BEFORE]),
			    SIZE(figures[FIGURE_HEAP_AFTER]));
	}
	return g_string_free(writer.out, FALSE);
}

static struct worst_pause *worst_new(const struct record *lent, struct point point)
{
	struct worst_pause *worst = g_new0(struct worst_pause, 1);

	worst->point = point;
	worst->record = record_share(lent);
	worst->collections = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
	worst->record->pause.collections.count = 0;
	for (size_t i = 0; i < lent->pause.collections.count; i++) {
		const char *body = (const char *)lent->pause.collections.items[i];
		struct record *collection = record_share(
			(const struct record *)(body - offsetof(struct record, collection)));

		g_ptr_array_add(worst->collections, collection);
		*RECORD_APPEND(worst->record, worst->record->pause.collections) =
			&collection->collection;
	}
	return worst;
}

static void describe(struct worst_pause *worst)
{
	const struct record *record = worst->record;
	const struct style style = { .phases = true };
	g_autoptr(GString) why = g_string_new(NULL);
	g_autoptr(GString) lines = g_string_new(NULL);

	worst->event = event_of(&record->pause);
	put_why(&(struct writer){ &style, why }, &record->pause);
	worst->explanation = g_strndup(why->str, strcspn(why->str, "\n"));
	text_lines(&style, record, lines);
	g_string_replace(lines, "\n" DETAIL_INDENT, "\n", 0);
	worst->details = g_strdup(strchr(lines->str, '\n') + 1);
}

static void add_pause(struct timeline *timeline, const struct record *record, size_t targets)
{
	enum gctrace_delay ranked[GCTRACE_DELAY_COUNT];
	struct point point = {
		.time_ns = record->time_ns.value,
		.value = record->pause.duration_ns.value,
		.group = why_rank(&record->pause.why, ranked) ? ranked[0] : NO_CAUSE,
	};
	guint limit = CLAMP(WORST_FOR_ALL / targets, MIN_WORST, MAX_WORST);
	guint place = timeline->worst->len;

	add_point(&timeline->pauses, point, targets);
	while (place &&
	       ((struct worst_pause *)timeline->worst->pdata[place - 1])->point.value < point.value)
		place--;
	if (place >= limit)
		return;
	g_ptr_array_insert(timeline->worst, (gint)place, worst_new(record, point));
	if (timeline->worst->len > limit)
		g_ptr_array_set_size(timeline->worst, (gint)limit);
}

void timeline_add(struct timeline *timeline, const struct record *event, size_t targets)
{
	const struct collection *collection = &event->collection;

	if (event->type == RECORD_PAUSE)
		add_pause(timeline, event, targets);
	if (event->type == RECORD_COLLECTION && collection->figures[FIGURE_HEAP_AFTER].known)
		add_point(&timeline->heap,
			  (struct point){
				  .time_ns = event->time_ns.value + collection->duration_ns.value,
				  .value = collection->figures[FIGURE_HEAP_AFTER].value,
				  .before = collection->figures[FIGURE_HEAP_BEFORE].value,
			  },
			  targets);
}

void timeline_close(struct timeline *timeline, size_t targets)
{
	struct series *both[] = { &timeline->pauses, &timeline->heap };

	for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
		if (both[i]->slot_ns || both[i]->points->len > share_of_points(targets))
			thin(both[i], share_of_points(targets));
		g_array_sort(both[i]->points, time_order);
	}
	for (guint i = 0; i < timeline->worst->len; i++)
		describe(timeline->worst->pdata[i]);
}
