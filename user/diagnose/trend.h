/* Whether the live set is rising steadily, and how fast. */
#ifndef GCTRACE_DIAGNOSE_TREND_H
#define GCTRACE_DIAGNOSE_TREND_H

#include "model/record.h"

/* Five values come in ascending order by chance once in 120 times, and four once in 24. */
#define LEAST_TREND_POINTS 5

struct trend {
	struct live_point first;
	struct live_point last;
	size_t points;
	double bytes_per_s;
	double noise_bytes; /* how far a value typically lies from the line */
};

/*
 * Finds the longest steady rise that goes on to the last of the points, which are oldest first.
 * False if there is none, or if it has levelled off.
 */
bool trend_find(const struct live_point *points, size_t count, struct trend *out);
/* Whether a later value, or an upper bound of one, is so low that the rise must have ended. */
bool trend_has_ended(const struct trend *trend, struct live_point later);

#endif
