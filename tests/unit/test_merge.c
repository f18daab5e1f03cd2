#include "model/histogram.h"
#include "model/merge.h"
#include "model/unseen.h"
#include "output/group.h"
#include "support.h"

/* One pause, one wait and one row of a ranking, all in memory of its own. */
static struct record *summary_with(uint64_t pid, const char *operation, uint64_t ns)
{
	struct record *record = record_new(RECORD_SUMMARY);
	struct summary *summary = &record->summary;
	g_autoptr(tallies_t) tallies = tallies_new();

	tallies_add(tallies, &(struct histogram){ .name = "pause", .label = operation }, ns);
	tallies_store(tallies, record);
	record->pid = known(pid);
	summary->traced_ns = known(1000000);
	summary->lost = summary->lost_by[LOSS_RING_FULL] = known(2);
	summary->why.ns[GCTRACE_DELAY_IO] = known(ns);
	*RECORD_APPEND(record, summary->why.waits) = (struct long_wait){
		.cause = "io", .file = record_text(record, operation), .duration_ns = known(ns)
	};
	*RECORD_APPEND(record, summary->rankings) =
		(struct ranking){ "triggers", record_text(record, operation), known(ns) };
	return record;
}

static void add_worker(struct group *group, uint64_t pid, const char *operation, uint64_t ns)
{
	g_autoptr(record_t) summary = summary_with(pid, operation, ns);

	group_add(group, summary);
}

static void adds_up_workers_that_have_been_freed(void **state G_GNUC_UNUSED)
{
	struct group group = { 0 };

	add_worker(&group, 1, "young", 100);
	add_worker(&group, 2, "full", 9000);
	add_worker(&group, 3, "young", 300);

	g_autoptr(record_t) record = group.summary;
	const struct summary *sum = &record->summary;

	assert_int_equal(sum->traced_ns.value, 3000000);
	assert_int_equal(sum->stopped_ns.value, 9400);
	assert_int_equal(sum->lost.value, 6);
	assert_int_equal(sum->lost_by[LOSS_RING_FULL].value, 6);
	assert_false(sum->figures[FIGURE_PROMOTED_BYTES].known);
	assert_int_equal(sum->histograms.count, 2);
	assert_string_equal(sum->histograms.items[1].label, "young");
	assert_int_equal(sum->histograms.items[1].count.value, 2);
	assert_int_equal(sum->histograms.items[1].max_ns.value, 300);
	assert_int_equal(sum->why.ns[GCTRACE_DELAY_IO].value, 9400);
	assert_int_equal(sum->why.waits.count, 1);
	assert_string_equal(sum->why.waits.items[0].file, "full");
	assert_string_equal(sum->rankings.items[1].label, "young");
	assert_int_equal(sum->rankings.items[1].count.value, 400);
}

static void keeps_the_worst_and_stays_bounded(void **state G_GNUC_UNUSED)
{
	struct group group = { 0 };
	struct tally pauses = { 0 };

	for (uint64_t i = 0; i < 600; i++) {
		uint64_t pid = i * 7 % 600 + 1; /* each of 1 to 600, in no order */
		g_autofree char *operation = g_strdup_printf("name %d", (int)pid);

		add_worker(&group, pid, operation, pid * 1000);
	}

	g_autoptr(record_t) record = group.summary;

	for (uint64_t i = 0; i < WORST_WORKERS; i++)
		assert_int_equal(group.worst[i].pid, 600 - i);
	assert_int_equal(tally_merge_all(&pauses, &record->summary, HISTOGRAM_PAUSE), 600);
	assert_true(record->summary.histograms.count < 520);
	assert_int_equal(record->summary.rankings.count, 10);
}

static void counts_stalls_and_keeps_what_one_worker_could_not_see(void **state G_GNUC_UNUSED)
{
	struct group group = { 0 };

	add_worker(&group, 1, "young", 5000);
	for (uint64_t pid = 2; pid <= 3; pid++) {
		g_autoptr(record_t) stalled = summary_with(pid, "young", 100);

		stalled->summary.stalled_ns = known(pid * 2000);
		stalled->summary.current_pause_ns = known(100 - pid);
		unseen_add(stalled, "stalls.pacing", "no symbols");
		group_add(&group, stalled);
	}

	g_autoptr(record_t) record = group.summary;

	assert_int_equal(record->summary.stalled_ns.value, 10000);
	assert_int_equal(record->summary.current_pause_ns.value, 98);
	assert_int_equal(record->summary.unavailable.count, 1);
	assert_string_equal(record->summary.unavailable.items[0].reason, "no symbols");
	assert_int_equal(group.worst[0].pid, 3);
	assert_int_equal(group.worst[1].pid, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(adds_up_workers_that_have_been_freed),
		cmocka_unit_test(keeps_the_worst_and_stays_bounded),
		cmocka_unit_test(counts_stalls_and_keeps_what_one_worker_could_not_see),
	};

	return cmocka_run_group_tests_name("merge", tests, NULL, NULL);
}
