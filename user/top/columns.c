#include "top/columns.h"

#include "model/unseen.h"
#include "top/sparkline.h"
#include "top/state.h"

#include <inttypes.h>
#include <math.h>

#define UNKNOWN "?"
#define NONE "-"

const struct column_kind column_kinds[COLUMN_COUNT] = {
	[COLUMN_PID] = { "PID", .width = 3, .ascending = true },
	[COLUMN_COMMAND] = { "COMMAND", .width = 8, .is_text = true, .ascending = true },
	[COLUMN_RUNTIME] = { "RUNTIME", .width = 8, .is_text = true, .ascending = true },
	[COLUMN_CONTAINER] = { "CONTAINER", .width = 10, .is_text = true, .ascending = true },
	[COLUMN_STOPPED] = { "STOPPED", .width = 7 },
	[COLUMN_STALLED] = { "STALLED", .width = 7 },
	[COLUMN_P99] = { "P99", .width = 6 },
	[COLUMN_MAX] = { "MAX", .width = 6 },
	[COLUMN_ALLOCATION] = { "ALLOC/s", .width = 7 },
	[COLUMN_LIVE] = { "LIVE/LIMIT", .width = 11 },
	[COLUMN_TREND] = { "TREND", .width = 6, .is_text = true },
	[COLUMN_FINDING] = { "WORST FINDING", .width = 14, .is_text = true },
};

static bool may_be_frozen_unseen(const struct entry *entry)
{
	for (size_t i = 0; entry->summary && i < entry->summary->summary.unavailable.count; i++)
		if (!g_strcmp0(entry->summary->summary.unavailable.items[i].feature,
			       PAUSE_AT_ATTACH_FEATURE))
			return true;
	return false;
}

static struct maybe figure_of(enum column column, const struct entry *entry, bool recent)
{
	const struct headline *figures = entry_figures(entry, recent);

	switch (column) {
	case COLUMN_PID:
		return entry->about->pid;
	case COLUMN_STOPPED:
		return may_be_frozen_unseen(entry) ? unless_zero(figures->stopped_share.value)
						   : figures->stopped_share;
	case COLUMN_STALLED:
		return figures->stalled_is_lower_bound ? unless_zero(figures->stalled_share.value)
						       : figures->stalled_share;
	case COLUMN_P99:
		return figures->pause_p99_ns;
	case COLUMN_MAX:
		return unless_zero(MAX(figures->pause_max_ns.value, entry->open_ns));
	case COLUMN_ALLOCATION:
		return figures->allocated_bytes_per_s;
	default:
		return figures->live_bytes;
	}
}

static char *container_of(const struct description *about)
{
	struct words container = words_of_container(about);

	return g_strdup(*container.text ? container.text : NONE);
}

static char *live_set_of(const struct entry *entry)
{
	struct maybe live = entry->whole.live_bytes, limit = entry_limit_bytes(entry);

	return g_strconcat(live.known ? SIZE(live) : UNKNOWN, limit.known ? "/" : "", SIZE(limit),
			   NULL);
}

static bool has_trend(const struct entry *entry)
{
	return entry->summary && entry->summary->summary.live_set.count > 1;
}

static char *figure_text(enum column column, const struct entry *entry, bool recent)
{
	const struct headline *figures = entry_figures(entry, recent);
	struct maybe figure = figure_of(column, entry, recent);
	bool is_of_pauses = column == COLUMN_P99 || column == COLUMN_MAX;

	if (!figure.known)
		return g_strdup(is_of_pauses && figures->pauses.known ? NONE : UNKNOWN);
	if (is_of_pauses)
		return g_strdup(DURATION(figure));
	if (column == COLUMN_ALLOCATION)
		return g_strdup(SIZE(figure));
	return g_strconcat(column == COLUMN_STALLED && figures->stalled_is_lower_bound ? ">" : "",
			   SHARE(figure), NULL);
}

char *column_text(enum column column, const struct entry *entry, const struct showing *showing,
		  int width)
{
	const struct description *about = &entry->about->description;

	switch (column) {
	case COLUMN_PID:
		return g_strdup_printf("%" PRIu64, entry->about->pid.value);
	case COLUMN_COMMAND:
		return g_strdup(about->command ?: UNKNOWN);
	case COLUMN_RUNTIME:
		return g_strconcat(about->runtime ?: UNKNOWN, about->collector ? " " : NULL,
				   about->collector, NULL);
	case COLUMN_CONTAINER:
		return container_of(about);
	case COLUMN_LIVE:
		return live_set_of(entry);
	case COLUMN_TREND:
		return has_trend(entry) ? sparkline_of(&entry->summary->summary,
						       entry_limit_bytes(entry).value,
						       (size_t)width, showing->ascii)
					: g_strdup(UNKNOWN);
	case COLUMN_FINDING:
		return state_within(entry, width);
	default:
		return figure_text(column, entry, showing->recent);
	}
}

/* NAN if it is unknown. */
static double number_of(enum column column, const struct entry *entry, bool recent)
{
	struct maybe figure = figure_of(column, entry, recent);
	uint64_t limit_bytes = entry_limit_bytes(entry).value;

	if (column == COLUMN_TREND)
		return has_trend(entry) ? sparkline_growth(&entry->summary->summary, limit_bytes)
					: NAN;
	if (!figure.known)
		return NAN;
	/* By how full it is. With no limit it is less so than any that has one. */
	if (column == COLUMN_LIVE)
		return (double)figure.value / (double)(limit_bytes ?: UINT64_MAX);
	return (double)figure.value;
}

static int text_order(const struct entry *a, const struct entry *b, const struct showing *showing)
{
	g_autofree char *first = column_text(showing->sorted_by, a, showing, 0);
	g_autofree char *second = column_text(showing->sorted_by, b, showing, 0);

	return g_ascii_strcasecmp(first, second);
}

static int column_order(const struct entry *a, const struct entry *b, const struct showing *showing)
{
	enum column column = showing->sorted_by;
	int sign = column_kinds[column].ascending != showing->reversed ? 1 : -1;

	if (column == COLUMN_FINDING)
		return -sign * entries_worst_first(a, b, showing->recent);
	if (column_kinds[column].is_text && column != COLUMN_TREND)
		return sign * text_order(a, b, showing);

	double first = number_of(column, a, showing->recent);
	double second = number_of(column, b, showing->recent);

	if (isnan(first) || isnan(second))
		return !!isnan(first) - !!isnan(second);
	return sign * ((first > second) - (first < second));
}

static int entry_order(gconstpointer first, gconstpointer second, gpointer showing)
{
	const struct entry *a = *(struct entry *const *)first, *b = *(struct entry *const *)second;
	uint64_t pid_a = a->about->pid.value, pid_b = b->about->pid.value;

	return column_order(a, b, showing) ?: (pid_a > pid_b) - (pid_a < pid_b);
}

void columns_sort(GPtrArray *entries, const struct showing *showing)
{
	g_ptr_array_sort_with_data(entries, entry_order, (gpointer)showing);
}
