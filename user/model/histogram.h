/* Adds counts up into the histograms of a summary, whether they come from maps or from events. */
#ifndef GCTRACE_MODEL_HISTOGRAM_H
#define GCTRACE_MODEL_HISTOGRAM_H

#include "abi/buckets.h"
#include "model/record.h"

struct tally {
	uint64_t sum_ns;
	uint64_t max_ns;
	uint64_t counts[BUCKET_COUNT];
};

void tally_merge(struct tally *tally, const struct histogram *histogram);
/* Merges a summary's histograms of one kind, and returns their count. */
uint64_t tally_merge_all(struct tally *tally, const struct summary *summary,
			 enum histogram_kind kind);
/* By nearest rank. The largest value is known exactly; any other is its bucket's middle. */
uint64_t tally_percentile_ns(const struct tally *tally, uint64_t count, unsigned int per_mille);
/* Sets a histogram's figures and buckets, in memory that `record` owns. */
void tally_store(const struct tally *tally, struct record *record, struct histogram *histogram);

/* Tallies by the histogram that they will become. */
typedef struct tallies tallies_t;

struct tallies *tallies_new(void);
void tallies_free(struct tallies *tallies);
/* The one with the `name`, `label`, `parent`, `level` and `concurrent` of `like`, or a new one. */
struct tally *tallies_get(struct tallies *tallies, const struct histogram *like);
/* Counts one value in that one, in far less memory than a tally takes. */
void tallies_add(struct tallies *tallies, const struct histogram *like, uint64_t ns);
/* The same for `count` values, at least one, of which only the sum is known. Each is the mean. */
void tallies_add_sum(struct tallies *tallies, const struct histogram *like, uint64_t sum_ns,
		     uint64_t count);
size_t tallies_count(const struct tallies *tallies);
/*
 * Sets a summary's `histograms`, by name and then longest total first, its `stopped_ns` and, if
 * there are any stalls, its `stalled_ns`.
 */
void tallies_store(const struct tallies *tallies, struct record *record);

/* "pause", "ttsp", ... */
const char *histogram_name(enum histogram_kind kind);
bool histogram_is(const struct histogram *histogram, enum histogram_kind kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tallies_t, tallies_free)

#endif
