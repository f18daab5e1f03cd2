#include "report/page/series.h"

#include "base/clock.h"
#include "report/page/names.h"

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

/* Sorting takes a copy of the rows, and those of one log are mostly in order. */
static void sort(struct series *series)
{
	for (guint i = 1; i < series->rows->len; i++) {
		if (sample_order(series_row(series, i - 1), series_row(series, i)) > 0) {
			g_array_sort(series->rows, sample_order);
			return;
		}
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
