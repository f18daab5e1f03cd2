/* Properties of the histograms, held against sorted lists of the values themselves. */
#include "model/histogram.h"
#include "support.h"

#include <stdlib.h>

#define MICROSECOND_NS 1000ULL
#define HOUR_NS (3600 * 1000000000ULL)
#define ROUNDS 2000
#define MAX_VALUES 1500

static void assert_within_4_percent(uint64_t found_ns, uint64_t true_ns)
{
	assert_in_range(found_ns * 100, true_ns * 96, true_ns * 104);
}

static void buckets_meet_without_gap_or_overlap(void **state G_GNUC_UNUSED)
{
	assert_int_equal(bucket_of(0), 0);
	assert_int_equal(bucket_of(UINT64_MAX), BUCKET_COUNT - 1);
	for (uint32_t i = 0; i + 1 < BUCKET_COUNT; i++) {
		assert_int_equal(bucket_of(bucket_upper_ns(i)), i);
		assert_int_equal(bucket_of(bucket_upper_ns(i) + 1), i + 1);
	}
}

/* Counts a value, as the kernel would have. */
static void tally_add(struct tally *tally, uint64_t ns)
{
	tally->counts[bucket_of(ns)]++;
	tally->sum_ns += ns;
	tally->max_ns = MAX(tally->max_ns, ns);
}

/* The error is largest at a bucket's edges, so this covers every value. */
static void the_bound_holds_at_both_edges_of_every_bucket(void **state G_GNUC_UNUSED)
{
	for (uint32_t i = bucket_of(MICROSECOND_NS); i <= bucket_of(HOUR_NS); i++) {
		const uint64_t edges_ns[] = { bucket_upper_ns(i - 1) + 1, bucket_upper_ns(i) };

		for (size_t edge = 0; edge < G_N_ELEMENTS(edges_ns); edge++) {
			struct tally tally = { 0 };

			tally_add(&tally, edges_ns[edge]);
			tally_add(&tally, 2 * HOUR_NS);
			assert_within_4_percent(tally_percentile_ns(&tally, 2, 500),
						edges_ns[edge]);
		}
	}
}

static int compare(const void *first, const void *second)
{
	uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;

	return (a > b) - (a < b);
}

static uint64_t nearest_rank(const uint64_t *sorted, size_t count, size_t per_mille)
{
	return sorted[(count * per_mille + 999) / 1000 - 1];
}

static void check_random_values(GRand *random)
{
	size_t count = g_rand_int_range(random, 1, MAX_VALUES);
	int low = g_rand_int_range(random, 0, 32), high = g_rand_int_range(random, low, 32);
	struct record *record = record_new(RECORD_SUMMARY);
	uint64_t values_ns[MAX_VALUES], sum_ns = 0;
	struct tally whole = { 0 }, part = { 0 };
	struct histogram histogram = { 0 };

	for (size_t i = 0; i < count; i++) {
		uint64_t floor_ns = MICROSECOND_NS << g_rand_int_range(random, low, high + 1);
		uint64_t ns = (uint64_t)((double)floor_ns * g_rand_double_range(random, 1, 2));

		values_ns[i] = MIN(ns, HOUR_NS);
		sum_ns += values_ns[i];
		tally_add(g_rand_boolean(random) ? &whole : &part, values_ns[i]);
	}
	qsort(values_ns, count, sizeof(*values_ns), compare);
	tally_store(&part, record, &histogram);
	tally_merge(&whole, &histogram);
	tally_store(&whole, record, &histogram);

	assert_int_equal(histogram.count.value, count);
	assert_int_equal(histogram.sum_ns.value, sum_ns);
	assert_int_equal(histogram.max_ns.value, values_ns[count - 1]);
	assert_within_4_percent(histogram.p50_ns.value, nearest_rank(values_ns, count, 500));
	assert_within_4_percent(histogram.p99_ns.value, nearest_rank(values_ns, count, 990));
	for (unsigned int per_mille = 1; per_mille <= 1000; per_mille += 37)
		assert_within_4_percent(tally_percentile_ns(&whole, count, per_mille),
					nearest_rank(values_ns, count, per_mille));
	record_free(record);
}

static void merged_figures_are_exact_and_percentiles_are_close(void **state G_GNUC_UNUSED)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < ROUNDS; round++)
		check_random_values(random);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(buckets_meet_without_gap_or_overlap),
		cmocka_unit_test(the_bound_holds_at_both_edges_of_every_bucket),
		cmocka_unit_test(merged_figures_are_exact_and_percentiles_are_close),
	};

	return cmocka_run_group_tests_name("histogram", tests, NULL, NULL);
}
