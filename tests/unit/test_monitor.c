/* Findings over a long run, and the history of the live set that they rest on. */
#include "diagnose/diagnose.h"
#include "diagnose/monitor.h"
#include "diagnosis.h"
#include "model/live_set.h"

#define DAY_S (24 * 3600U)
#define LOOK_S 10

/* A target whose process is stopped now and then, for 50 ms at a time. */
struct run {
	struct monitor *monitor;
	struct record *latest;
	unsigned int seconds;
	unsigned int stopped_s;
	unsigned int news;
};

static int start(void **state)
{
	g_autoptr(record_t) attach = attach_with("");
	struct run *run = g_new0(struct run, 1);

	run->monitor = monitor_new(attach);
	*state = run;
	return 0;
}

static int finish(void **state)
{
	struct run *run = *state;

	monitor_free(run->monitor);
	record_free(run->latest);
	g_free(run);
	return 0;
}

static enum severity look(struct run *run, bool final)
{
	g_autofree char *fields = g_strdup_printf(
		"'final':%s,'traced_ns':%us,"
		"'delays':[{'kind':'stopped','total_ns':%us,'longest':{'duration_ns':%ums}}],",
		final ? "true" : "false", run->seconds, run->stopped_s, run->stopped_s ? 50 : 0);

	record_free(run->latest);
	run->latest = summary_with_fields(fields, NULL);
	monitor_diagnose(run->monitor, run->latest);
	for (struct record *news; (news = monitor_take_news(run->monitor, run->latest));
	     run->news++)
		record_free(news);

	const struct finding *found = findings_get(&run->latest->summary, "stopped");

	return found ? severity_of(found) : SEVERITY_NONE;
}

static enum severity go_on(struct run *run, unsigned int seconds, unsigned int stopped_tenths)
{
	enum severity severity = SEVERITY_NONE;

	for (unsigned int end = run->seconds + seconds; run->seconds < end;) {
		run->seconds += LOOK_S;
		run->stopped_s += stopped_tenths;
		severity = look(run, false);
	}
	return severity;
}

static void a_new_incident_does_not_vanish_in_a_long_run(void **state)
{
	struct run *run = *state;

	run->seconds = 30 * DAY_S;
	assert_int_equal(go_on(run, 180, 0), SEVERITY_NONE);
	assert_int_equal(go_on(run, 10, 9), SEVERITY_WARNING);
	assert_int_equal(run->news, 0);
	assert_int_equal(go_on(run, 120, 9), SEVERITY_CRITICAL);
	assert_int_equal(run->news, 1);
}

static void an_old_incident_clears_but_stays_in_the_final_summary(void **state)
{
	struct run *run = *state;

	assert_int_equal(go_on(run, 120, 9), SEVERITY_CRITICAL);
	assert_int_equal(go_on(run, 300, 0), SEVERITY_CRITICAL);
	assert_int_equal(go_on(run, 120, 0), SEVERITY_INFO);
	assert_contains(run->latest->summary.findings.items[0].evidence, "has not recurred");
	assert_int_equal(look(run, true), SEVERITY_CRITICAL);
	assert_contains(run->latest->summary.findings.items[0].evidence, "ago.");
}

static void a_critical_finding_is_news_once_for_each_incident(void **state)
{
	struct run *run = *state;

	go_on(run, 600, 9);
	assert_int_equal(run->news, 1);
	go_on(run, 600, 0);
	assert_int_equal(run->news, 1);
	go_on(run, 120, 9);
	assert_int_equal(run->news, 2);
}

/* A day of old collections, one every ten seconds, with a tenth of noise. */
static enum severity leak_after_a_day(double mib_per_hour, double level_mib)
{
	g_autoptr(record_t) attach = attach_with("");
	g_autoptr(record_t) record = summary_with_fields(TRACED(86400s), NULL);
	g_autoptr(GRand) noise = g_rand_new_with_seed(1);
	struct live_history history = { 0 };

	for (unsigned int s = 10; s <= DAY_S; s += 10) {
		double mib = MIN(100 + mib_per_hour * s / 3600, level_mib) +
			     g_rand_double_range(noise, 0, 10);

		live_history_add(&history, s * NS_PER_S, (uint64_t)(mib * (1 << 20)));
	}
	live_set_store(record, &history, attach->time_ns.value);
	diagnose(attach, record, record);

	const struct finding *found = findings_get(&record->summary, "leak");

	return found ? severity_of(found) : SEVERITY_NONE;
}

static void a_slow_leak_shows_in_the_history_of_a_day(void **state G_GNUC_UNUSED)
{
	assert_int_equal(leak_after_a_day(10, 1000), SEVERITY_WARNING);
	assert_int_equal(leak_after_a_day(0, 1000), SEVERITY_NONE);
	assert_int_equal(leak_after_a_day(20, 400), SEVERITY_NONE);
}

#define with_a_run(test) cmocka_unit_test_setup_teardown(test, start, finish)

int main(void)
{
	const struct CMUnitTest tests[] = {
		with_a_run(a_new_incident_does_not_vanish_in_a_long_run),
		with_a_run(an_old_incident_clears_but_stays_in_the_final_summary),
		with_a_run(a_critical_finding_is_news_once_for_each_incident),
		cmocka_unit_test(a_slow_leak_shows_in_the_history_of_a_day),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
