/*
 * Summaries in Prometheus's text format. `metrics` remembers each target's labels, and which of
 * its names have a series of their own. A `scrape` is a small copy of the numbers, which any thread
 * may turn into text, piece by piece.
 */
#ifndef GCTRACE_SERVE_METRICS_H
#define GCTRACE_SERVE_METRICS_H

#include "model/record.h"
#include "session/missed.h"

struct metrics;
struct scrape;

struct exporter_state {
	unsigned int untraced;
	struct missed missed;
	uint64_t log_lost;
	bool log_failing;
};

struct metrics *metrics_new(void);
void metrics_free(struct metrics *metrics);
/* Takes note of `attach`, `summary` and `detach` records, and ignores the rest. */
void metrics_observe(struct metrics *metrics, const struct record *record);

struct scrape *scrape_new(const struct metrics *metrics, const struct exporter_state *state);
/* From a summary that has been observed. */
void scrape_add(struct scrape *scrape, struct metrics *metrics, const struct record *record);
/* Appends the next few lines. False if there were none left. */
bool scrape_next(struct scrape *scrape, GString *out);
void scrape_free(struct scrape *scrape);

#endif
