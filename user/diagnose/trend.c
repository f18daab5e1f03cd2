#include "diagnose/trend.h"

#include "base/clock.h"

#include <math.h>
#include <stdlib.h>

/* All that a summary of gctrace's has. */
#define MAX_POINTS (LIVE_RINGS * LIVE_RING_POINTS)
#define MAX_FITTED 16
/* Many later starts are tried, so a rise from one of those needs more points to be no chance. */
#define LEAST_LATER_POINTS 8
/* Of all pairs of points, the later must be the higher in this many. Chance gives a half. */
#define RISING_PAIRS 0.85
/* A change is real if it is this many times the noise. */
#define CLEAR_OF_NOISE 6
/* A rise that has slowed to this share of its rate is a cache that is nearly warm. */
#define LEVELLED_RATE (1.0 / 3)
/* Over fewer steps than this, noise alone often gives the slowest stretch. */
#define LEAST_TAPER_STEPS 3

static double seconds_between(const struct live_point *from, const struct live_point *to)
{
	return ((double)to->time_ns.value - (double)from->time_ns.value) / NS_PER_S;
}

static double rise_between(const struct live_point *from, const struct live_point *to)
{
	return (double)to->bytes.value - (double)from->bytes.value;
}

static int ascending(const void *first, const void *second)
{
	double a = *(const double *)first, b = *(const double *)second;

	return (a > b) - (a < b);
}

static double median(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), ascending);
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* The history is denser towards its end, and that part must not outvote the rest. */
static size_t spread_evenly(const struct live_point *points, size_t count, struct live_point *out)
{
	double spacing_s = seconds_between(points, &points[count - 1]) / (MAX_FITTED - 1);
	size_t used = 0;

	for (size_t i = 0; i + 1 < count && used < MAX_FITTED - 1; i++)
		if (!used || count <= MAX_FITTED ||
		    seconds_between(&out[used - 1], &points[i]) >= spacing_s)
			out[used++] = points[i];
	out[used++] = points[count - 1];
	return used;
}

/* By Theil and Sen's method, the median slope of all pairs, which a few outliers do not move. */
static bool fit_line(const struct live_point *points, size_t count, struct trend *trend)
{
	double values[MAX_FITTED * MAX_FITTED / 2], middle;
	size_t pairs = 0, rising = 0;

	for (size_t i = 0; i < count; i++) {
		for (size_t j = i + 1; j < count; j++) {
			double seconds = seconds_between(&points[i], &points[j]);

			if (seconds <= 0)
				return false;
			values[pairs] = rise_between(&points[i], &points[j]) / seconds;
			rising += values[pairs++] > 0;
		}
	}
	if (!pairs || (double)rising < RISING_PAIRS * (double)pairs)
		return false;
	trend->bytes_per_s = median(values, pairs);
	for (size_t i = 0; i < count; i++)
		values[i] = rise_between(points, &points[i]) -
			    trend->bytes_per_s * seconds_between(points, &points[i]);
	middle = median(values, count);
	for (size_t i = 0; i < count; i++)
		values[i] = fabs(values[i] - middle);
	trend->noise_bytes = median(values, count);
	return true;
}

static bool has_slowed(const struct trend *trend, const struct live_point *from,
		       const struct live_point *to)
{
	double expected = trend->bytes_per_s * seconds_between(from, to);

	/* A hundredth of the whole rise is too little to judge by, however exact the values are. */
	return expected > CLEAR_OF_NOISE * trend->noise_bytes &&
	       expected > rise_between(&trend->first, &trend->last) / 100 &&
	       rise_between(from, to) < LEVELLED_RATE * expected;
}

bool trend_has_ended(const struct trend *trend, struct live_point later)
{
	return has_slowed(trend, &trend->last, &later);
}

/* A leak stands still while the program is idle, but then so do its collections. */
static bool steps_have_shrunk(const struct live_point *points, size_t count, size_t from)
{
	double before = rise_between(points, &points[from]) / (double)from;
	double after = rise_between(&points[from], &points[count - 1]) / (double)(count - 1 - from);

	return after < LEVELLED_RATE * before;
}

/*
 * A bend puts every value far from the line, so the noise is that of the part before it. One step
 * without a rise is not enough: a program may ask for two collections in a row.
 */
static bool has_levelled_off(const struct trend *trend, const struct live_point *points,
			     size_t count)
{
	for (size_t i = 1; i + 2 < count; i++) {
		struct live_point even[MAX_FITTED];
		struct trend before = *trend, quieter = *trend;

		if (fit_line(even, spread_evenly(points, i + 1, even), &before))
			quieter.noise_bytes = MIN(trend->noise_bytes, before.noise_bytes);
		if (has_slowed(&quieter, &points[i], &points[count - 1]) &&
		    steps_have_shrunk(points, count, i))
			return true;
	}
	return false;
}

static double rate_between(const struct live_point *from, const struct live_point *to)
{
	return rise_between(from, to) / seconds_between(from, to);
}

/*
 * A cache with random keys fills ever more slowly, and has no one bend. Its last stretch is far
 * slower than each earlier one of that length, which noise or a rise in steps does not give.
 */
static bool has_tapered_off(const struct trend *trend, const struct live_point *even, size_t count)
{
	for (size_t steps = LEAST_TAPER_STEPS; 2 * steps < count; steps++) {
		double last_rate = rate_between(&even[count - 1 - steps], &even[count - 1]);
		bool is_slowest = last_rate < LEVELLED_RATE * trend->bytes_per_s &&
				  steps_have_shrunk(even, count, count - 1 - steps);

		for (size_t i = 0; is_slowest && i + 2 * steps < count; i++)
			is_slowest =
				rate_between(&even[i], &even[i + steps]) > 2 * MAX(last_rate, 0);
		if (is_slowest)
			return true;
	}
	return false;
}

/* A batch that builds its data up and drops it rises too, but only to where it has been before. */
static bool is_new_high(const struct trend *trend, const struct live_point *earlier, size_t count)
{
	double margin = rise_between(&trend->first, &trend->last) / 3;

	for (size_t i = 0; i < count; i++)
		if (rise_between(&earlier[i], &trend->last) < margin)
			return false;
	return true;
}

/* Under an uneven load the values lie far from any line, and yet each is above the last. */
static bool is_clear_of_noise(const struct trend *trend, const struct live_point *even,
			      size_t count)
{
	size_t rising = 1;

	while (rising < count && rise_between(&even[rising - 1], &even[rising]) > 0)
		rising++;
	return (rising == count && count >= LEAST_LATER_POINTS) ||
	       rise_between(&trend->first, &trend->last) > CLEAR_OF_NOISE * trend->noise_bytes;
}

bool trend_find(const struct live_point *points, size_t count, struct trend *out)
{
	if (count > MAX_POINTS) {
		points += count - MAX_POINTS;
		count = MAX_POINTS;
	}
	for (size_t start = 0; start < count; start++) {
		size_t least = start ? LEAST_LATER_POINTS : LEAST_TREND_POINTS;
		struct live_point even[MAX_FITTED];
		size_t fitted = spread_evenly(points + start, count - start, even);

		*out = (struct trend){ points[start], points[count - 1], .points = count - start };
		if (fitted < least || !fit_line(even, fitted, out) ||
		    !is_clear_of_noise(out, even, fitted))
			continue;
		/* What is left of a rise that has slowed is no rise of its own. */
		return !has_levelled_off(out, points + start, count - start) &&
		       !has_tapered_off(out, even, fitted) && is_new_high(out, points, start);
	}
	return false;
}
