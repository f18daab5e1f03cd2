/* Series that depend on minutes of history, or on what a summary could not see. */
#include "diagnose/monitor.h"
#include "diagnosis.h"
#include "model/histogram.h"
#include "serve/metrics.h"

#define LOOK_S 10
#define LONGEST "gctrace_longest_pause_seconds"

/* One target under serve, which looks at it every ten seconds. */
struct run {
	struct metrics *metrics;
	struct monitor *monitor;
	struct tallies *tallies;
	unsigned int seconds;
	unsigned int stopped_s; /* by a signal, which is a finding */
	const char *fields;	/* more of each summary */
	GString *text;		/* of the last scrape */
};

static int start(void **state)
{
	g_autoptr(record_t) attach = attach_with("");
	struct run *run = g_new(struct run, 1);

	*run = (struct run){ metrics_new(), monitor_new(attach), tallies_new(), .fields = "",
			     .text = g_string_new(NULL) };
	metrics_observe(run->metrics, attach);
	*state = run;
	return 0;
}

static int finish(void **state)
{
	g_autofree struct run *run = *state;

	metrics_free(run->metrics);
	monitor_free(run->monitor);
	tallies_free(run->tallies);
	g_string_free(run->text, TRUE);
	return 0;
}

static struct record *look(struct run *run)
{
	g_autofree char *fields = g_strdup_printf(
		"%s'traced_ns':%us,"
		"'delays':[{'kind':'stopped','total_ns':%us,'longest':{'duration_ns':%ums}}],",
		run->fields, run->seconds, run->stopped_s, run->stopped_s ? 50 : 0);
	struct record *summary = summary_with_fields(fields, NULL);

	tallies_store(run->tallies, summary);
	monitor_diagnose(run->monitor, summary);
	metrics_observe(run->metrics, summary);
	return summary;
}

static void go_on(struct run *run, unsigned int seconds, unsigned int stopped_tenths)
{
	for (unsigned int end = run->seconds + seconds; run->seconds < end;) {
		run->seconds += LOOK_S;
		run->stopped_s += stopped_tenths;
		record_free(look(run));
	}
}

/* The value of the first series whose line has both texts, or -1 if there is none. */
static double scraped(struct run *run, const char *name, const char *labels)
{
	g_autoptr(record_t) summary = look(run);
	struct scrape *scrape = scrape_new(run->metrics, &(struct exporter_state){ 0 });

	scrape_add(scrape, run->metrics, summary);
	g_string_truncate(run->text, 0);
	while (scrape_next(scrape, run->text))
		;
	scrape_free(scrape);

	g_auto(GStrv) lines = g_strsplit(run->text->str, "\n", -1);

	for (char **line = lines; *line; line++)
		if (g_str_has_prefix(*line, name) && strstr(*line, labels))
			return g_ascii_strtod(strrchr(*line, ' '), NULL);
	return -1;
}

static void add_pause(struct run *run, const char *operation, uint64_t ms)
{
	tallies_add(run->tallies, &(struct histogram){ .name = "pause", .label = operation },
		    ms * NS_PER_MS);
}

static void a_finding_goes_once_its_problem_has_passed(void **state)
{
	struct run *run = *state;

	go_on(run, 120, 9);
	assert_true(scraped(run, "gctrace_finding", "id=\"stopped\",severity=\"critical\"") == 1);
	go_on(run, 420, 0);
	assert_true(scraped(run, "gctrace_finding", "") == -1);
	go_on(run, 120, 9);
	assert_true(scraped(run, "gctrace_finding", "id=\"stopped\",severity=\"critical\"") == 1);
}

static void the_longest_pause_is_a_recent_one_and_never_too_long(void **state)
{
	struct run *run = *state;

	assert_true(scraped(run, LONGEST, "") == 0);
	add_pause(run, "Young", 20);
	add_pause(run, "Full", 2000);
	go_on(run, 10, 0);
	assert_true(scraped(run, LONGEST, "") == 2);
	go_on(run, 50, 0);
	assert_true(scraped(run, LONGEST, "") == 2);
	go_on(run, 60, 0);
	assert_true(scraped(run, LONGEST, "") == 0);

	/* The second falls into a bucket that is in use. */
	for (int time = 0; time < 2; time++) {
		add_pause(run, "Young", 1150);
		add_pause(run, "Young", 20);
		assert_in_range(scraped(run, LONGEST, "") * 1000, 1150 * 0.94, 1150);
		go_on(run, 120, 0);
		assert_true(scraped(run, LONGEST, "") == 0);
	}
}

static void a_slow_scraper_misses_no_pause_and_a_new_one_gets_no_old_one(void **state)
{
	struct run *run = *state;

	add_pause(run, "Full", 2000);
	go_on(run, 180, 0);
	assert_true(scraped(run, LONGEST, "") == 0);
	add_pause(run, "Full", 3000);
	go_on(run, 240, 0);
	assert_true(scraped(run, LONGEST, "") == 3);
	add_pause(run, "Full", 4000);
	go_on(run, 3600, 0);
	assert_true(scraped(run, LONGEST, "") == 0);
}

static void what_is_not_known_is_absent(void **state)
{
	static const char *const unknown[] = {
		"gctrace_current_pause_seconds", "gctrace_heap_after_gc_bytes",
		"gctrace_heap_live_bytes",	 "gctrace_pool_after_gc_bytes",
		"gctrace_stalled_seconds_total", "gctrace_longest_time_to_safepoint_seconds",
	};
	struct run *run = *state;

	assert_true(scraped(run, unknown[0], "") == 0);
	run->fields = "'unavailable':[{'feature':'pause_at_attach','reason':'no symbols'}],";
	for (size_t i = 0; i < G_N_ELEMENTS(unknown); i++)
		assert_true(scraped(run, unknown[i], "") == -1);
}

static void phases_past_the_limit_on_names_stay_apart_from_their_parts(void **state)
{
	struct run *run = *state;

	for (unsigned int i = 0; i < 200; i++) {
		g_autofree char *name = g_strdup_printf("phase %u", i);
		struct histogram phase = { "phase", name, .level = known(0) };
		struct histogram part = { "phase", name, known(1), .parent = name };

		tallies_add(run->tallies, &phase, (1000 - i) * NS_PER_S);
		tallies_add(run->tallies, &part, (1000 - i) * NS_PER_S - 1);
	}
	assert_true(scraped(run, "gctrace_phase_seconds_count", "phase=\"other\",level=\"0\"") ==
		    120);
	assert_true(scraped(run, "gctrace_phase_seconds_count", "phase=\"other\"}") == 120);
}

#define with_a_run(test) cmocka_unit_test_setup_teardown(test, start, finish)

int main(void)
{
	const struct CMUnitTest tests[] = {
		with_a_run(a_finding_goes_once_its_problem_has_passed),
		with_a_run(the_longest_pause_is_a_recent_one_and_never_too_long),
		with_a_run(a_slow_scraper_misses_no_pause_and_a_new_one_gets_no_old_one),
		with_a_run(what_is_not_known_is_absent),
		with_a_run(phases_past_the_limit_on_names_stay_apart_from_their_parts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
