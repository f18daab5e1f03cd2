#include "diagnose/severity.h"
#include "support.h"

static enum severity of(uint64_t total_ms, uint64_t count, uint64_t longest_ms, uint64_t traced_ms)
{
	struct cost cost = { total_ms * NS_PER_MS, count, longest_ms * NS_PER_MS };

	return severity_for(cost, traced_ms * NS_PER_MS, AVOIDABLE_SHARE);
}

static void one_delay_counts_by_its_length(void **state G_GNUC_UNUSED)
{
	const uint64_t day_ms = UINT64_C(86400000);

	assert_int_equal(of(66, 1, 66, day_ms), SEVERITY_NONE);
	assert_int_equal(of(67, 1, 67, day_ms), SEVERITY_INFO);
	assert_int_equal(of(199, 1, 199, day_ms), SEVERITY_INFO);
	assert_int_equal(of(200, 1, 200, day_ms), SEVERITY_WARNING);
	assert_int_equal(of(9999, 1, 9999, day_ms), SEVERITY_WARNING);
	assert_int_equal(of(10000, 1, 10000, day_ms), SEVERITY_CRITICAL);
}

static void many_count_by_their_share(void **state G_GNUC_UNUSED)
{
	assert_int_equal(of(330, 100, 10, 100000), SEVERITY_NONE);
	assert_int_equal(of(340, 100, 10, 100000), SEVERITY_INFO);
	assert_int_equal(of(999, 100, 10, 100000), SEVERITY_INFO);
	assert_int_equal(of(1001, 100, 20, 100000), SEVERITY_WARNING);
	assert_int_equal(of(49999, 1000, 100, 100000), SEVERITY_WARNING);
	assert_int_equal(of(50000, 1000, 100, 100000), SEVERITY_CRITICAL);
}

static void a_short_trace_makes_no_large_share(void **state G_GNUC_UNUSED)
{
	assert_int_equal(of(49, 10, 5, 100), SEVERITY_NONE);
	assert_int_equal(of(50, 10, 5, 100), SEVERITY_INFO);
	assert_int_equal(of(99, 10, 10, 100), SEVERITY_INFO);
	assert_int_equal(of(100, 10, 10, 100), SEVERITY_WARNING);
	assert_int_equal(of(999, 100, 10, 1000), SEVERITY_WARNING);
	assert_int_equal(of(1000, 100, 10, 1000), SEVERITY_CRITICAL);
}

static void a_share_takes_three_occurrences(void **state G_GNUC_UNUSED)
{
	assert_int_equal(of(300, 2, 150, 1000), SEVERITY_INFO);
	assert_int_equal(of(300, 3, 150, 1000), SEVERITY_WARNING);
	assert_int_equal(of(300, 0, 150, 1000), SEVERITY_INFO);
	assert_int_equal(of(300, 0, 149, 1000), SEVERITY_WARNING);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_delay_counts_by_its_length),
		cmocka_unit_test(many_count_by_their_share),
		cmocka_unit_test(a_short_trace_makes_no_large_share),
		cmocka_unit_test(a_share_takes_three_occurrences),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
