/*
 * The longest of a target's recent pauses, or times to safepoint. Prometheus cannot tell that from
 * the coarse buckets that it gets, so its quantiles may be up to twice what any pause took.
 *
 * The kernel keeps only totals since the attach. So this sees which of its fine buckets have grown
 * from one summary to the next.
 */
#ifndef GCTRACE_SERVE_LONGEST_H
#define GCTRACE_SERVE_LONGEST_H

#include "model/record.h"

/* All zeroes to begin with. Times are of the time traced. */
struct longest {
	struct bucket *buckets; /* those in use in the last summary, highest first */
	size_t bucket_count;
	uint64_t ever_ns;

	uint64_t now_ns;
	uint64_t minute_began_ns;
	uint64_t this_minute_ns;
	uint64_t last_minute_ns;
	struct maybe scraped_at_ns;
	uint64_t unscraped_ns;
};

/* Give it each summary of the target, and one at least every minute. */
void longest_observe(struct longest *longest, const struct summary *summary,
		     enum histogram_kind kind);
/*
 * The longest of the last one to two minutes, or since the previous scrape if that was earlier;
 * 0 if there was none. It is exact if none before it was longer, and else at most 6% too low.
 */
uint64_t longest_scrape_ns(struct longest *longest);
void longest_clear(struct longest *longest);

#endif
