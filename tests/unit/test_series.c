/* The page's series: what thinning keeps, and that it fits its room. */
#include "report/page/columns.h"
#include "report/page/packed.h"

#include "base/clock.h"
#include "support.h"

#define SAMPLES 200000
#define LARGEST UINT64_C(9000000000)

/* Two targets take turns, out of order. Returns the sum of the values. */
static uint64_t add_samples(struct series *series, unsigned int keys)
{
	g_autoptr(GRand) chance = g_rand_new_with_seed(1);
	uint64_t sum = 0;

	for (uint64_t i = 0; i < SAMPLES; i++) {
		uint64_t value = i == SAMPLES / 3 ? LARGEST
						  : (uint64_t)g_rand_int_range(chance, 1, 50000000);

		series_add(series, &(struct sample){
					   .time_ns = (i * 7919 % SAMPLES) * 100 * NS_PER_MS,
					   .value = value,
					   .sum = value,
					   .count = 1,
					   .target = i % 2,
					   .key = KEY(1 + i % keys, 0),
				   });
		assert_in_range(series->rows->len, 1, series->limit);
		sum += value;
	}
	return sum;
}

static void expect_totals(const struct series *series, uint64_t sum)
{
	struct sample total = { 0 };

	for (guint i = 0; i < series->rows->len; i++) {
		const struct sample *row = series_row(series, i);

		total.count += row->count;
		total.sum += row->sum;
		if (row->value > total.value) {
			total.value = row->value;
			total.time_ns = row->time_ns;
		}
	}
	assert_int_equal(total.count, SAMPLES);
	assert_int_equal(total.sum, sum);
	assert_int_equal(total.value, LARGEST);
	assert_int_equal(total.time_ns,
			 (UINT64_C(7919) * (SAMPLES / 3) % SAMPLES) * 100 * NS_PER_MS);
}

static void thinning_keeps_the_count_the_sum_and_the_largest(void **state G_GNUC_UNUSED)
{
	/* With the second number of keys, no slot is long enough. */
	const unsigned int keys[] = { 3, 4001 };

	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
		struct series series;

		series_init(&series, 3000);
		expect_totals(&series, add_samples(&series, keys[i]));
		series_clear(&series);
	}
}

static void a_series_is_thinned_until_it_fits(void **state G_GNUC_UNUSED)
{
	struct series series;

	series_init(&series, SAMPLES);

	uint64_t sum = add_samples(&series, 3);

	series_arrange(&series, (const int[]){ 1, 0 });

	g_autoptr(json_object) stored = series_json(&series, 2, 3, 100000);

	assert_in_range(inert_size(stored), 30000, 100000);
	expect_totals(&series, sum);
	for (guint i = 0; i < series.rows->len; i++)
		assert_int_equal(series_find(&series, series_row(&series, i)), i);
	series_clear(&series);
}

static void rounding_is_to_the_nearest(void **state G_GNUC_UNUSED)
{
	assert_int_equal(rounded_to(3, 999), 999);
	assert_int_equal(rounded_to(3, 123449), 123000);
	assert_int_equal(rounded_to(3, 123500), 124000);
	assert_int_equal(rounded_to(3, 99950), 100000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(thinning_keeps_the_count_the_sum_and_the_largest),
		cmocka_unit_test(a_series_is_thinned_until_it_fits),
		cmocka_unit_test(rounding_is_to_the_nearest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
