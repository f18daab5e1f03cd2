#include "report/page/series.h"

#include "base/clock.h"
#include "report/page/names.h"

#include <stdlib.h>

/* One collection adds a row for each figure and pool, so a row to merge with is this near. */
#define NEAR_ROWS 16
/* About a year. If rows are still too many, it is their keys that are. */
#define LONGEST_KEYED_SLOT_NS (UINT64_C(1) << 55)
#define LONGEST_SLOT_NS (UINT64_C(1) << 63)

G_STATIC_ASSERT(MAX_NAMES << CAUSE_BITS <= UINT16_MAX + 1);

void series_init(struct series *series, size_t limit)
{
	*series = (struct series){ g_array_new(FALSE, FALSE, sizeof(struct sample)), limit, 0 };
}

void series_clear(struct series *series)
{
	g_clear_pointer(&series->rows, g_array_unref);
}

static int sample_order(gconstpointer first, gconstpointer second)
{
	const struct sample *a = first, *b = second;

	if (a->target != b->target)
		return a->target - b->target;
	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns ? -1 : 1;
	if (a->key != b->key)
		return a->key - b->key;
	return (a->value > b->value) - (a->value < b->value);
}

/* Each target's rows keep their order. */
static void group_by_target(struct series *series)
{
	guint count = series->rows->len;
	g_autofree guint *next = g_new0(guint, UINT16_MAX + 2);
	g_autofree guint *places = g_new(guint, count);

	for (guint i = 0; i < count; i++)
		next[series_row(series, i)->target + 1]++;
	for (guint target = 0; target < UINT16_MAX; target++)
		next[target + 1] += next[target];
	for (guint i = 0; i < count; i++)
		places[i] = next[series_row(series, i)->target]++;
	for (guint i = 0; i < count; i++) {
		for (guint place = places[i]; place != i; place = places[i]) {
			struct sample row = *series_row(series, place);

			*series_row(series, place) = *series_row(series, i);
			*series_row(series, i) = row;
			places[i] = places[place];
			places[place] = place;
		}
	}
}

/* qsort() takes a copy of what it sorts, so it gets one target at a time, and only if need be. */
static void sort(struct series *series)
{
	group_by_target(series);
	for (guint first = 0, end = 1; first < series->rows->len; first = end++) {
		struct sample *rows = series_row(series, first);
		bool is_sorted = true;

		for (; end < series->rows->len && series_row(series, end)->target == rows->target;
		     end++)
			is_sorted &= sample_order(series_row(series, end - 1),
						  series_row(series, end)) <= 0;
		if (!is_sorted)
			qsort(rows, end - first, sizeof(*rows), sample_order);
	}
}

static bool share_a_slot(const struct series *series, const struct sample *a,
			 const struct sample *b)
{
	return a->target == b->target &&
	       a->time_ns / series->slot_ns == b->time_ns / series->slot_ns;
}

static void merge(struct sample *row, const struct sample *more)
{
	row->count += more->count;
	row->sum += more->sum;
	if (more->value > row->value) {
		row->value = more->value;
		row->time_ns = more->time_ns;
	}
}

static void merge_slots(struct series *series)
{
	/* One more than the index of each key's latest row. */
	g_autofree guint *latest = g_new0(guint, UINT16_MAX + 1);
	guint kept = 0;

	for (guint i = 0; i < series->rows->len; i++) {
		struct sample row = *series_row(series, i);

		if (series->slot_ns > LONGEST_KEYED_SLOT_NS)
			row.key = KEY(OTHER_NAME, row.key & ((1 << CAUSE_BITS) - 1));

		struct sample *rival =
			latest[row.key] ? series_row(series, latest[row.key] - 1) : NULL;

		if (rival && share_a_slot(series, rival, &row)) {
			merge(rival, &row);
		} else {
			*series_row(series, kept) = row;
			latest[row.key] = ++kept;
		}
	}
	g_array_set_size(series->rows, kept);
}

/* Slots double, so each new one is made of two old ones. */
void series_thin(struct series *series, size_t limit)
{
	sort(series);
	if (series->rows->len <= limit)
		return;
	series->slot_ns = MAX(series->slot_ns, 1 << 20);
	for (merge_slots(series); series->rows->len > limit && series->slot_ns < LONGEST_SLOT_NS;
	     merge_slots(series))
		series->slot_ns *= 2;
	sort(series);
}

void series_add(struct series *series, const struct sample *sample)
{
	guint count = series->rows->len;

	for (guint back = 1; series->slot_ns && back <= MIN(count, NEAR_ROWS); back++) {
		struct sample *row = series_row(series, count - back);

		if (row->key == sample->key && share_a_slot(series, row, sample)) {
			merge(row, sample);
			return;
		}
	}
	if (count >= series->limit)
		series_thin(series, series->limit * 3 / 4);
	g_array_append_vals(series->rows, sample, 1);
}

void series_arrange(struct series *series, const int *places)
{
	guint kept = 0;

	for (guint i = 0; i < series->rows->len; i++) {
		struct sample row = *series_row(series, i);

		if (places[row.target] < 0)
			continue;
		row.target = (uint16_t)places[row.target];
		*series_row(series, kept++) = row;
	}
	g_array_set_size(series->rows, kept);
	sort(series);
}

gssize series_find(const struct series *series, const struct sample *sample)
{
	guint index;

	if (!g_array_binary_search(series->rows, sample, sample_order, &index))
		return -1;
	return index;
}
