#include "serve/longest.h"

#include "base/clock.h"
#include "model/histogram.h"

#define MINUTE_NS (60 * NS_PER_S)
/* Prometheus forgets a series after this long, so an earlier scrape was not a regular one. */
#define LONGEST_SCRAPE_INTERVAL_NS (5 * MINUTE_NS)

/* A lower bound of the longest value that the tally has and the last one had not, or 0. */
static uint64_t longest_new_ns(const struct longest *longest, const struct tally *tally)
{
	size_t next = 0;

	if (tally->max_ns > longest->ever_ns)
		return tally->max_ns;
	for (uint32_t i = BUCKET_COUNT; i-- > 0;) {
		bool was_used = next < longest->bucket_count &&
				longest->buckets[next].upper_ns == bucket_upper_ns(i);

		if (tally->counts[i] > (was_used ? longest->buckets[next++].count : 0))
			return (i ? bucket_upper_ns(i - 1) : 0) + 1;
	}
	return 0;
}

static void keep_buckets(struct longest *longest, const struct tally *tally)
{
	size_t used = 0;

	for (uint32_t i = 0; i < BUCKET_COUNT; i++)
		used += tally->counts[i] != 0;
	longest->buckets = g_renew(struct bucket, longest->buckets, used);
	longest->bucket_count = 0;
	for (uint32_t i = BUCKET_COUNT; i-- > 0 && longest->bucket_count < used;)
		if (tally->counts[i])
			longest->buckets[longest->bucket_count++] =
				(struct bucket){ bucket_upper_ns(i), tally->counts[i] };
	longest->ever_ns = tally->max_ns;
}

void longest_observe(struct longest *longest, const struct summary *summary,
		     enum histogram_kind kind)
{
	struct tally tally = { 0 };

	tally_merge_all(&tally, summary, kind);

	uint64_t new_ns = longest_new_ns(longest, &tally);

	keep_buckets(longest, &tally);
	longest->now_ns = summary->traced_ns.value;
	longest->this_minute_ns = MAX(longest->this_minute_ns, new_ns);
	longest->unscraped_ns = MAX(longest->unscraped_ns, new_ns);
	if (longest->now_ns < longest->minute_began_ns + MINUTE_NS)
		return;
	longest->minute_began_ns = longest->now_ns;
	longest->last_minute_ns = longest->this_minute_ns;
	longest->this_minute_ns = 0;
}

uint64_t longest_scrape_ns(struct longest *longest)
{
	uint64_t ns = MAX(longest->this_minute_ns, longest->last_minute_ns);

	if (longest->scraped_at_ns.known &&
	    longest->now_ns <= longest->scraped_at_ns.value + LONGEST_SCRAPE_INTERVAL_NS)
		ns = MAX(ns, longest->unscraped_ns);
	longest->scraped_at_ns = known(longest->now_ns);
	longest->unscraped_ns = 0;
	return ns;
}

void longest_clear(struct longest *longest)
{
	g_free(longest->buckets);
}
