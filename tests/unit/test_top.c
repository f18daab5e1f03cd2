/* top's figures, order and layout, from made-up records. */
#include "diagnosis.h"
#include "output/text/wrap.h"
#include "top/compose.h"

#define STOPPED(time) "'stopped_ns':" #time ","
#define FINDING(id, severity, title)                                                               \
	"'findings':[{'id':'" id "','severity':'" severity "','title':'" title                     \
	"','evidence':'So it is.','remedy':'Mend it.'}],"
#define HEAP_FULL FINDING("heap_full", "critical", "The heap is full")

static struct roster roster;
static struct view view;

static int start(void **state G_GNUC_UNUSED)
{
	roster_init(&roster);
	view = view_initial(true);
	return 0;
}

static int finish(void **state G_GNUC_UNUSED)
{
	roster_clear(&roster);
	return 0;
}

static void give(uint64_t pid, struct record *record)
{
	record->target = record->pid = known(pid);
	roster_take(&roster, record);
	record_free(record);
}

static struct entry *add(uint64_t pid, const char *attach, const char *summary, const char *live)
{
	struct record *first = summary_with_fields(summary, live);

	first->summary.final = false;
	give(pid, attach_with(attach));
	give(pid, first);
	return roster_target(&roster, pid);
}

static void end(uint64_t pid, uint64_t exit_code)
{
	struct record *detach = record_new(RECORD_DETACH), *summary = summary_with_fields("", NULL);

	detach->detach = (struct detach){ "exit", .exit_code = known(exit_code) };
	summary->summary.final = true;
	give(pid, detach);
	give(pid, summary);
}

static void assert_cell(const struct entry *entry, enum column column, const char *expected)
{
	g_autofree char *text = column_text(column, entry, &view.showing, 6);

	assert_string_equal(text, expected);
}

static void assert_order(enum column column, bool reversed, const char *expected)
{
	g_autoptr(GString) pids = g_string_new(NULL);

	columns_sort(roster.entries,
		     &(struct showing){ .sorted_by = column, .reversed = reversed });
	for (guint i = 0; i < roster.entries->len; i++)
		g_string_append_printf(
			pids, "%d",
			(int)((struct entry *)roster.entries->pdata[i])->about->pid.value);
	assert_string_equal(pids->str, expected);
}

/* One pause of 900 ms at the start, one of 1 ms each second, and from `bad_from_s` 500 ms more. */
static void run_for(struct entry *entry, unsigned int from_s, unsigned int to_s,
		    unsigned int bad_from_s)
{
	for (unsigned int s = from_s; s <= to_s; s++) {
		unsigned int bad = s > bad_from_s ? s - bad_from_s : 0;
		g_autofree char *fields = g_strdup_printf(
			"'traced_ns':%us,'stopped_ns':%ums,'histograms':[{'name':'pause','count':%u,"
			"'max_ns':900ms,'buckets':[[1ms,%u],[500ms,%u],[900ms,1]]}],",
			s, 900 + s + 500 * bad, 1 + s + bad, s, bad);
		g_autoptr(record_t) summary = summary_with_fields(fields, NULL);

		entry_take(entry, summary);
	}
}

static void
the_last_minute_forgets_an_old_pause_and_shows_a_new_incident(void **state G_GNUC_UNUSED)
{
	struct entry *entry = add(1, "", TRACED(0), NULL);

	run_for(entry, 1, 59, 3600);
	assert_int_equal(entry->recent.stopped_share.value, entry->whole.stopped_share.value);
	assert_cell(entry, COLUMN_MAX, "900ms");
	run_for(entry, 60, 3600, 3600);
	assert_cell(entry, COLUMN_STOPPED, "0.10%");
	assert_in_range(entry->recent.pause_max_ns.value, 968000, 1032000);
	run_for(entry, 3601, 3675, 3600);
	assert_cell(entry, COLUMN_STOPPED, "50.1%");
	assert_in_range(entry->recent.pause_p99_ns.value, 484000000, 516000000);
	assert_in_range(entry->recent.traced_ns.value, WINDOW_NS, WINDOW_NS + WINDOW_STEP_NS);
	assert_in_range(entry->window.earlier.length, 1, 8);

	view_press(&view, roster.entries, PRESSED_WINDOW);
	assert_cell(entry, COLUMN_STOPPED, "1.14%");
	assert_cell(entry, COLUMN_MAX, "900ms");
}

static void what_is_unknown_is_not_shown_as_zero(void **state G_GNUC_UNUSED)
{
	struct entry *blind = add(1, "",
				  STOPPED(0) "'stalled_ns':0,'unavailable':[{'feature':'stalls'},"
					     "{'feature':'pause_at_attach'}],",
				  "-");
	struct entry *go = add(2, "", "'stalled_ns':2s,'stalled_is_lower_bound':true,", NULL);

	assert_cell(blind, COLUMN_STOPPED, "?");
	assert_cell(blind, COLUMN_STALLED, "?");
	assert_cell(blind, COLUMN_ALLOCATION, "?");
	assert_cell(blind, COLUMN_TREND, "?");
	assert_cell(add(3, "", "'stalled_ns':0,", NULL), COLUMN_STALLED, "0%");
	assert_cell(add(4, "", "'stalled_ns':0,'dropped_probes':true,", NULL), COLUMN_STALLED, "?");
	assert_cell(go, COLUMN_STALLED, ">2.00%");
}

static void a_leak_rises_and_noise_stays_flat(void **state G_GNUC_UNUSED)
{
	assert_cell(add(1, "", "", "100 150 200 250 300 350 400 450 500 550 600"), COLUMN_TREND,
		    "_.-+*#");
	assert_cell(add(2, "", "", "500 503 499 502 500 504 501"), COLUMN_TREND, "______");
	assert_cell(add(3, "", "", "900 100"), COLUMN_TREND, "#_");
	assert_order(COLUMN_TREND, false, "123");
}

static void columns_sort_both_ways_with_the_unknown_last(void **state G_GNUC_UNUSED)
{
	add(1, "'command':'b',", STOPPED(1s) LIVE(500M), NULL);
	add(2, "'command':'C',", STOPPED(9s), "-");
	add(3, "'command':'a','heap_max_bytes':100M,", STOPPED(2s) LIVE(90M) HEAP_FULL, NULL);

	assert_order(COLUMN_FINDING, false, "321");
	assert_order(COLUMN_FINDING, true, "123");
	assert_order(COLUMN_COMMAND, false, "312");
	assert_order(COLUMN_STOPPED, false, "231");
	assert_order(COLUMN_STOPPED, true, "132");
	assert_order(COLUMN_LIVE, false, "312");
	assert_order(COLUMN_LIVE, true, "132");
	roster_target(&roster, 1)->open_ns = OPEN_PAUSE_NS;
	assert_order(COLUMN_FINDING, false, "132");
}

static void ended_processes_stay_for_a_while_and_failed_ones_longer(void **state G_GNUC_UNUSED)
{
	for (uint64_t pid = 1; pid <= 1000; pid++) {
		add(pid, "", "", NULL);
		end(pid, pid == 7);
	}
	assert_int_equal(roster.entries->len, MAX_ENDED);
	assert_int_equal(roster.crowded_out, 1000 - MAX_ENDED);
	roster_expire(&roster, g_get_monotonic_time() + ENDED_STAYS_US);
	assert_order(COLUMN_PID, false, "7");
	assert_cell(roster.entries->pdata[0], COLUMN_FINDING, "exited (code 1)");
	roster_expire(&roster, g_get_monotonic_time() + FAILED_STAYS_US);
	assert_int_equal(roster.entries->len, 0);
}

static void add_crowd(void)
{
	for (uint64_t pid = 4000000; pid < 4000040; pid++)
		add(pid,
		    "'command':'org.example.shop.漢字.AVeryLongNameOfAMainClass','pod_uid':'7c9e6679-7',",
		    STOPPED(12s) LIVE(900M) HISTOGRAMS(GC_PAUSES(9, 12s, 3s)) HEAP_FULL, "100 900");
	roster_target(&roster, 4000020)->open_ns = 1200 * NS_PER_MS;
}

static void the_worst_finding_and_an_open_pause_fit_every_usable_width(void **state G_GNUC_UNUSED)
{
	add_crowd();
	for (unsigned int width = 40; width <= 200; width++) {
		g_autofree char *table =
			compose_table(&roster, &(struct style){ .width = width }, true);
		g_auto(GStrv) lines = g_strsplit(table, "\n", -1);

		for (char **line = lines; *line; line++)
			assert_in_range(columns_of(*line), 0, width);
		assert_true(g_regex_match_simple(
			"PAUSED 1.20s; CRIT.* (heap_full|The heap is full)", table, 0, 0));
		if (width >= 80)
			assert_contains(table, "900M/1000M _#");
		if (width >= 120)
			assert_int_equal(g_strv_length(lines), 3 + 40 + 1);
	}
}

static void the_selection_stays_in_sight_at_any_size(void **state G_GNUC_UNUSED)
{
	add_crowd();
	for (int height = 1; height <= 30; height++) {
		for (enum key key = PRESSED_UP; key < PRESSED_QUIT; key++) {
			view_press(&view, roster.entries, key);
			g_free(compose_frame(&view, &roster,
					     (struct size){ height * 4 - 3, height }));
		}
		view = view_initial(true);
		view_arrange(&view, roster.entries);
		view_press(&view, roster.entries, PRESSED_END);

		g_autofree struct frame *frame =
			compose_frame(&view, &roster, (struct size){ 80, height });

		assert_contains(frame->text, "\033[7m4000039");
	}
}

#define with_a_roster(test) cmocka_unit_test_setup_teardown(test, start, finish)

int main(void)
{
	const struct CMUnitTest tests[] = {
		with_a_roster(the_last_minute_forgets_an_old_pause_and_shows_a_new_incident),
		with_a_roster(what_is_unknown_is_not_shown_as_zero),
		with_a_roster(a_leak_rises_and_noise_stays_flat),
		with_a_roster(columns_sort_both_ways_with_the_unknown_last),
		with_a_roster(ended_processes_stay_for_a_while_and_failed_ones_longer),
		with_a_roster(the_worst_finding_and_an_open_pause_fit_every_usable_width),
		with_a_roster(the_selection_stays_in_sight_at_any_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
