/* The few figures by which targets and runs are compared, in `top` and in reports. */
#ifndef GCTRACE_MODEL_HEADLINE_H
#define GCTRACE_MODEL_HEADLINE_H

#include "model/record.h"

#define MILLION 1000000

/* It borrows from the summary. What that does not tell is not known here. */
struct headline {
	struct maybe traced_ns;
	/* Millionths of the time traced. Threads stall side by side, so theirs can pass a million.
	 */
	struct maybe stopped_share;
	struct maybe stalled_share;
	bool stalled_is_lower_bound;
	struct maybe pauses;
	struct maybe pause_p50_ns;
	struct maybe pause_p99_ns;
	struct maybe pause_max_ns; /* a pause that is still open counts */
	struct maybe allocated_bytes_per_s;
	struct maybe live_bytes;
	struct maybe heap_max_bytes;
	const struct finding *worst_finding; /* or NULL */
};

/* `record` is a summary. Either may be NULL. */
struct headline headline_of(const struct record *attach, const struct record *record);
/* Negative if `a` is worse: by its worst finding's severity, then by its share of time lost. */
int headlines_worst_first(const struct headline *a, const struct headline *b);

#endif
