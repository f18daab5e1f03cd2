#include "top/sparkline.h"

/* A line's full height stands for at least this share of the limit, so that noise stays flat. */
#define LEAST_RANGE 0.2

struct range {
	double least;
	double most;
	double limit;
};

static struct range range_of(const struct summary *summary, uint64_t limit_bytes)
{
	struct range range = { .least = G_MAXDOUBLE };

	for (size_t i = 0; i < summary->live_set.count; i++) {
		range.least = MIN(range.least, (double)summary->live_set.items[i].bytes.value);
		range.most = MAX(range.most, (double)summary->live_set.items[i].bytes.value);
	}
	range.limit = limit_bytes ? (double)limit_bytes : MAX(range.most, 1);
	return range;
}

/* Older points are sparser, so each character stands for an equal time, not for a point. */
static uint64_t bytes_at(const struct summary *summary, size_t step, size_t steps)
{
	const struct live_point *points = summary->live_set.items;
	size_t at = summary->live_set.count - 1;
	uint64_t span_ns = points[at].time_ns.value - points->time_ns.value;
	uint64_t time_ns = points[at].time_ns.value - span_ns / steps * (steps - step);

	if (summary->live_set.count == steps + 1)
		return points[step].bytes.value;
	while (at && points[at].time_ns.value > time_ns)
		at--;
	return points[at].bytes.value;
}

char *sparkline_of(const struct summary *summary, uint64_t limit_bytes, size_t width, bool ascii)
{
	const char *levels = ascii ? "_.-=+*#" : "▁▂▃▄▅▆▇";
	const struct range range = range_of(summary, limit_bytes);
	double height = MAX(range.most - range.least, range.limit * LEAST_RANGE);
	size_t count = MIN(summary->live_set.count, width);
	GString *line = g_string_new(NULL);

	for (size_t i = 0; count > 1 && i < count; i++) {
		double share = ((double)bytes_at(summary, i, count - 1) - range.least) / height;
		double level = share * (double)(g_utf8_strlen(levels, -1) - 1) + 0.5;

		g_string_append_unichar(
			line, g_utf8_get_char(g_utf8_offset_to_pointer(levels, (glong)level)));
	}
	return g_string_free(line, FALSE);
}

double sparkline_growth(const struct summary *summary, uint64_t limit_bytes)
{
	const struct live_point *points = summary->live_set.items;
	size_t count = summary->live_set.count;

	if (!count)
		return 0;
	return ((double)points[count - 1].bytes.value - (double)points->bytes.value) /
	       range_of(summary, limit_bytes).limit;
}
