/* Times and pids, as people type and paste them. */
#include "base/clock.h"
#include "cli/values.h"
#include "support.h"

static void a_time_is_read_in_any_unit(void **state G_GNUC_UNUSED)
{
	static const struct {
		const char *text;
		uint64_t ns;
	} cases[] = {
		{ "7ns", 7 },
		{ "500us", 500000 },
		{ "500\u00b5s", 500000 },
		{ "500\u03bcs", 500000 },
		{ "20", 20000000 },
		{ " 20 MS\r\n", 20000000 },
		{ "0.29s", 290000000 },
		{ ".5s", 500000000 },
		{ "010s", 10 * NS_PER_S },
		{ "2m", 120 * NS_PER_S },
		{ "1.5min", 90 * NS_PER_S },
		{ "8760h", NS_PER_S * 8760 * 3600 },
		{ "0", 0 },
		{ NULL, 1 },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		uint64_t ns = 1;

		assert_true(parse_time("-t", cases[i].text, NS_PER_MS, &ns));
		assert_int_equal(ns, cases[i].ns);
	}
}

static void what_is_no_time_is_refused_and_changes_nothing(void **state G_GNUC_UNUSED)
{
	static const char *const texts[] = { "",      " ",     "s",
					     ".",     "-1",    "1,5s",
					     "1.2.3", "1e3",   "0x10",
					     "inf",   "nan",   "1m30s",
					     "5\xff", "8761h", "99999999999999999999" };

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
		uint64_t ns = 1;

		assert_false(parse_time("-t", texts[i], NS_PER_S, &ns));
		assert_int_equal(ns, 1);
	}
}

static void a_period_counts_in_seconds_from_a_millisecond_up(void **state G_GNUC_UNUSED)
{
	uint64_t ns = 0;

	assert_true(parse_period("-d", NULL, &ns));
	assert_true(parse_period("-d", "3", &ns));
	assert_int_equal(ns, 3 * NS_PER_S);
	assert_true(parse_period("-d", "1ms", &ns));
	assert_false(parse_period("-d", "999us", &ns));
	assert_false(parse_period("-d", "0", &ns));
}

static void pids_come_in_order_and_once(void **state G_GNUC_UNUSED)
{
	char *texts[] = { "12,7", " 7 010\r\n3\n", "2147483647,", NULL };
	const pid_t expected[] = { 12, 7, 10, 3, INT32_MAX };
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));

	assert_true(parse_pids(NULL, pids));
	assert_true(parse_pids(texts, pids));
	assert_int_equal(pids->len, G_N_ELEMENTS(expected));
	assert_memory_equal(pids->data, expected, sizeof(expected));
}

static void what_is_no_pid_is_refused(void **state G_GNUC_UNUSED)
{
	char *texts[] = { "", " ,", "0", "-1", "1.5", "0x10", "java", "1,x", "4294967297" };
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		assert_false(parse_pids((char *[]){ texts[i], NULL }, pids));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_time_is_read_in_any_unit),
		cmocka_unit_test(what_is_no_time_is_refused_and_changes_nothing),
		cmocka_unit_test(a_period_counts_in_seconds_from_a_millisecond_up),
		cmocka_unit_test(pids_come_in_order_and_once),
		cmocka_unit_test(what_is_no_pid_is_refused),
	};

	g_set_prgname("gctrace");
	return cmocka_run_group_tests_name("options", tests, NULL, NULL);
}
