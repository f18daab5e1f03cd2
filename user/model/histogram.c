#include "model/histogram.h"

#include <stdlib.h>
#include <string.h>

static const char *const names[HISTOGRAM_KIND_END] = {
	[HISTOGRAM_PAUSE] = "pause",	       [HISTOGRAM_TTSP] = "ttsp",
	[HISTOGRAM_COLLECTION] = "collection", [HISTOGRAM_PHASE] = "phase",
	[HISTOGRAM_STALL] = "stall",	       [HISTOGRAM_STATUS] = "status",
	[HISTOGRAM_COMPILE] = "compile",
};

const char *histogram_name(enum histogram_kind kind)
{
	return kind < HISTOGRAM_KIND_END ? names[kind] : NULL;
}

bool histogram_is(const struct histogram *histogram, enum histogram_kind kind)
{
	return g_strcmp0(histogram->name, names[kind]) == 0;
}

void tally_merge(struct tally *tally, const struct histogram *histogram)
{
	for (size_t i = 0; i < histogram->buckets.count; i++) {
		const struct bucket *bucket = &histogram->buckets.items[i];

		tally->counts[bucket_of(bucket->upper_ns)] += bucket->count;
	}
	tally->sum_ns += histogram->sum_ns.value;
	tally->max_ns = MAX(tally->max_ns, histogram->max_ns.value);
}

uint64_t tally_merge_all(struct tally *tally, const struct summary *summary,
			 enum histogram_kind kind)
{
	uint64_t count = 0;

	for (size_t i = 0; i < summary->histograms.count; i++) {
		if (!histogram_is(&summary->histograms.items[i], kind))
			continue;
		tally_merge(tally, &summary->histograms.items[i]);
		count += summary->histograms.items[i].count.value;
	}
	return count;
}

uint64_t tally_percentile_ns(const struct tally *tally, uint64_t count, unsigned int per_mille)
{
	uint64_t above = 1000 - per_mille;
	uint64_t rank = count - (count / 1000 * above + count % 1000 * above / 1000);
	uint64_t seen = 0;

	for (uint32_t i = 0; i < BUCKET_COUNT && rank < count; i++) {
		seen += tally->counts[i];
		if (seen >= rank) {
			uint64_t lower_ns = i ? bucket_upper_ns(i - 1) : 0;

			return MIN((lower_ns + bucket_upper_ns(i)) / 2, tally->max_ns);
		}
	}
	return tally->max_ns;
}

void tally_store(const struct tally *tally, struct record *record, struct histogram *histogram)
{
	uint64_t count = 0;

	histogram->buckets.count = 0;
	for (uint32_t i = 0; i < BUCKET_COUNT; i++) {
		if (!tally->counts[i])
			continue;
		*RECORD_APPEND(record, histogram->buckets) =
			(struct bucket){ bucket_upper_ns(i), tally->counts[i] };
		count += tally->counts[i];
	}
	histogram->count = known(count);
	histogram->sum_ns = known(tally->sum_ns);
	histogram->max_ns = known(tally->max_ns);
	histogram->p50_ns = known(tally_percentile_ns(tally, count, 500));
	histogram->p99_ns = known(tally_percentile_ns(tally, count, 990));
}

struct named_tally {
	struct histogram identity; /* first, so that an entry is its own key */
	struct tally *tally;
	/* What tallies_add() counted. A log may have thousands of these, with few octaves each. */
	uint64_t sum_ns;
	uint64_t max_ns;
	uint64_t *octaves[BUCKET_COUNT / BUCKET_STEPS];
};

struct tallies {
	GHashTable *entries;
};

static guint identity_hash(gconstpointer key)
{
	const struct histogram *identity = key;

	return g_str_hash(identity->label ?: identity->name ?: "");
}

static gboolean identity_equal(gconstpointer first, gconstpointer second)
{
	const struct histogram *a = first, *b = second;

	return !g_strcmp0(a->name, b->name) && !g_strcmp0(a->label, b->label) &&
	       !g_strcmp0(a->parent, b->parent) && a->level.value == b->level.value &&
	       a->concurrent == b->concurrent;
}

static void named_tally_free(gpointer data)
{
	struct named_tally *entry = data;

	g_free((char *)entry->identity.name);
	g_free((char *)entry->identity.label);
	g_free((char *)entry->identity.parent);
	for (size_t i = 0; i < G_N_ELEMENTS(entry->octaves); i++)
		g_free(entry->octaves[i]);
	g_free(entry->tally);
	g_free(entry);
}

struct tallies *tallies_new(void)
{
	struct tallies *tallies = g_new(struct tallies, 1);

	tallies->entries =
		g_hash_table_new_full(identity_hash, identity_equal, named_tally_free, NULL);
	return tallies;
}

void tallies_free(struct tallies *tallies)
{
	g_hash_table_unref(tallies->entries);
	g_free(tallies);
}

static struct named_tally *entry_like(struct tallies *tallies, const struct histogram *like)
{
	struct named_tally *entry = g_hash_table_lookup(tallies->entries, like);

	if (!entry) {
		entry = g_new0(struct named_tally, 1);
		entry->identity.name = g_strdup(like->name);
		entry->identity.label = g_strdup(like->label);
		entry->identity.parent = g_strdup(like->parent);
		entry->identity.level = like->level;
		entry->identity.concurrent = like->concurrent;
		g_hash_table_add(tallies->entries, entry);
	}
	return entry;
}

struct tally *tallies_get(struct tallies *tallies, const struct histogram *like)
{
	struct named_tally *entry = entry_like(tallies, like);

	if (!entry->tally)
		entry->tally = g_new0(struct tally, 1);
	return entry->tally;
}

void tallies_add_sum(struct tallies *tallies, const struct histogram *like, uint64_t sum_ns,
		     uint64_t count)
{
	struct named_tally *entry = entry_like(tallies, like);
	uint64_t mean_ns = sum_ns / count;
	uint32_t bucket = bucket_of(mean_ns);
	uint64_t **octave = &entry->octaves[bucket / BUCKET_STEPS];

	if (!*octave)
		*octave = g_new0(uint64_t, BUCKET_STEPS);
	(*octave)[bucket % BUCKET_STEPS] += count;
	entry->sum_ns += sum_ns;
	entry->max_ns = MAX(entry->max_ns, mean_ns);
}

void tallies_add(struct tallies *tallies, const struct histogram *like, uint64_t ns)
{
	tallies_add_sum(tallies, like, ns, 1);
}

static void entry_store(const struct named_tally *entry, struct record *record,
			struct histogram *histogram)
{
	struct tally tally = entry->tally ? *entry->tally : (struct tally){ 0 };

	for (uint32_t i = 0; i < BUCKET_COUNT; i++)
		if (entry->octaves[i / BUCKET_STEPS])
			tally.counts[i] += entry->octaves[i / BUCKET_STEPS][i % BUCKET_STEPS];
	tally.sum_ns += entry->sum_ns;
	tally.max_ns = MAX(tally.max_ns, entry->max_ns);
	tally_store(&tally, record, histogram);
}

size_t tallies_count(const struct tallies *tallies)
{
	return g_hash_table_size(tallies->entries);
}

static int kind_order(const struct histogram *histogram)
{
	int kind = HISTOGRAM_PAUSE;

	while (kind < HISTOGRAM_KIND_END && !histogram_is(histogram, kind))
		kind++;
	return kind;
}

static int histogram_order(const void *first, const void *second)
{
	const struct histogram *a = first, *b = second;

	if (kind_order(a) != kind_order(b))
		return kind_order(a) - kind_order(b);
	if (a->sum_ns.value != b->sum_ns.value)
		return a->sum_ns.value > b->sum_ns.value ? -1 : 1;
	/* A phase comes before a part that takes all of its time. */
	return g_strcmp0(a->parent, b->parent) ?: g_strcmp0(a->label, b->label);
}

void tallies_store(const struct tallies *tallies, struct record *record)
{
	struct summary *summary = &record->summary;
	GHashTableIter iterator;
	gpointer key;

	summary->stopped_ns = known(0);
	summary->stalled_ns.value = 0;
	summary->histograms.count = 0;
	g_hash_table_iter_init(&iterator, tallies->entries);
	while (g_hash_table_iter_next(&iterator, &key, NULL)) {
		const struct named_tally *entry = key;
		struct histogram histogram = entry->identity;

		histogram.name = record_text(record, histogram.name);
		histogram.label = record_text(record, histogram.label);
		histogram.parent = record_text(record, histogram.parent);
		entry_store(entry, record, &histogram);
		if (!histogram.count.value) /* read between its creation and its first count */
			continue;
		*RECORD_APPEND(record, summary->histograms) = histogram;
		if (histogram_is(&histogram, HISTOGRAM_PAUSE))
			summary->stopped_ns.value += histogram.sum_ns.value;
		if (histogram_is(&histogram, HISTOGRAM_STALL))
			summary->stalled_ns =
				known(summary->stalled_ns.value + histogram.sum_ns.value);
	}
	if (summary->histograms.count)
		qsort(summary->histograms.items, summary->histograms.count,
		      sizeof(struct histogram), histogram_order);
}
