/* Ranking the causes, and advice that is given only where the waits support it. */
#include "base/clock.h"
#include "diagnose/advice.h"
#include "model/why.h"
#include "support.h"

static struct why mostly(enum gctrace_delay cause, uint64_t ms, struct long_wait *wait)
{
	struct why why = { .waits = { wait, wait ? 1 : 0 } };

	why.ns[GCTRACE_DELAY_RUNNING] = known(ms * NS_PER_MS / 10);
	why.ns[cause] = known(ms * NS_PER_MS);
	return why;
}

static void assert_advice(struct why why, uint64_t gc_threads, const char *expected)
{
	g_autofree char *advice = advice_for(&why, known(gc_threads));

	if (expected)
		assert_true(advice && strstr(advice, expected));
	else
		assert_null(advice);
}

static void causes_are_ranked_largest_first(void **state G_GNUC_UNUSED)
{
	struct why why = mostly(GCTRACE_DELAY_IO, 100, NULL);
	enum gctrace_delay ranked[GCTRACE_DELAY_COUNT];

	why.ns[GCTRACE_DELAY_UNEXPLAINED] = known(50 * NS_PER_MS);
	assert_int_equal(why_rank(&why, ranked), 3);
	assert_int_equal(ranked[0], GCTRACE_DELAY_IO);
	assert_int_equal(ranked[1], GCTRACE_DELAY_UNEXPLAINED);
	assert_int_equal(ranked[2], GCTRACE_DELAY_RUNNING);
}

static void gc_threads_are_blamed_only_when_they_exceed_the_quota(void **state G_GNUC_UNUSED)
{
	struct long_wait wait = { .cause = "throttled",
				  .cgroup = "/pod",
				  .quota_us = known(400000),
				  .period_us = known(100000) };
	struct why why = mostly(GCTRACE_DELAY_THROTTLED, 100, &wait);

	assert_advice(why, 16, "16 GC threads share a quota of 4 CPUs in cgroup /pod");
	assert_advice(why, 4, "cgroup /pod runs out of its quota of 4 CPUs");
}

static void a_small_or_undescribed_cause_gets_no_advice(void **state G_GNUC_UNUSED)
{
	struct long_wait wait = { .cause = "runqueue", .cpu_holder = "make" };
	struct why divided = mostly(GCTRACE_DELAY_RUNQUEUE, 100, &wait);

	assert_advice(divided, 0, "\"make\"");
	divided.ns[GCTRACE_DELAY_IO] = divided.ns[GCTRACE_DELAY_FAULT] = known(99 * NS_PER_MS);
	assert_advice(divided, 0, NULL);
	assert_advice(mostly(GCTRACE_DELAY_RUNQUEUE, 5, &wait), 0, NULL);
	assert_advice(mostly(GCTRACE_DELAY_RUNQUEUE, 100, NULL), 0, NULL);
	assert_advice(mostly(GCTRACE_DELAY_RUNNING, 100, NULL), 0, NULL);
}

static void the_jvms_counters_file_has_its_own_advice(void **state G_GNUC_UNUSED)
{
	struct long_wait wait = { .cause = "fault", .file = "/tmp/hsperfdata_app/7" };

	assert_advice(mostly(GCTRACE_DELAY_FAULT, 100, &wait), 0, "PerfDisableSharedMem");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(causes_are_ranked_largest_first),
		cmocka_unit_test(gc_threads_are_blamed_only_when_they_exceed_the_quota),
		cmocka_unit_test(a_small_or_undescribed_cause_gets_no_advice),
		cmocka_unit_test(the_jvms_counters_file_has_its_own_advice),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
