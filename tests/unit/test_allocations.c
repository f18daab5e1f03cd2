/* Samples of allocations in bounded room, and in a summary of several targets. */
#include "model/allocations.h"
#include "model/frames.h"
#include "model/merge.h"
#include "output/json.h"
#include "report/log_line.h"
#include "support.h"

#define DEPTH 40
#define SITES 20000

static void add_site(struct allocation_table *table, const char *class, const char *innermost,
		     uint64_t bytes)
{
	const char *frames[DEPTH] = { innermost };

	for (size_t i = 1; i < DEPTH; i++)
		frames[i] = "com.example.\u00e9\x01\".Caller.call(Caller.java:1)";
	allocation_table_add(
		table,
		&(struct allocation){
			class, { frames, DEPTH }, .bytes = known(bytes), .samples = known(1) },
		ALL_FRAMES);
}

static void countless_sites_fit_a_line_and_keep_their_bytes(void **state G_GNUC_UNUSED)
{
	g_autoptr(allocation_table_t) table = allocation_table_new(BY_SITE);
	g_autoptr(record_t) record = record_new(RECORD_SUMMARY);
	g_autoptr(GString) line = g_string_new(NULL);
	allocation_list_t *rows = &record->summary.allocations.sites;

	for (int i = 0; i < SITES; i++) {
		g_autofree char *name = g_strdup_printf("Site%d", i);

		add_site(table, name, name, 1);
	}
	/* It comes when the table has long been full. */
	add_site(table, "byte[]", "Late.run(Late.java:1)", 2UL * SITES);
	*rows = allocation_table_rows(table, record);
	json_line(NULL, record, line);

	assert_in_range(line->len, LOG_MAX_LINE_BYTES / 10, LOG_MAX_LINE_BYTES * 3 / 4);
	assert_int_equal(allocations_total(rows).bytes.value, 3 * SITES);
	assert_int_equal(allocations_total(rows).samples.value, SITES + 1);
	assert_string_equal(rows->items[0].stack.items[0], "Late.run(Late.java:1)");
	assert_int_equal(rows->items[0].stack.count, DEPTH);
	assert_string_equal(rows->items[1].class, "[other classes]");
}

static struct record *summary_of_one_site(const char *innermost)
{
	g_autoptr(allocation_table_t) table = allocation_table_new(BY_SITE);
	struct record *record = record_new(RECORD_SUMMARY);

	add_site(table, "byte[]", innermost, 10);
	record->summary.allocations.sites = allocation_table_rows(table, record);
	record->summary.allocations.unsampled_bytes = known(1);
	allocations_add_caveat(record, "skewed");
	return record;
}

static void the_samples_of_workers_add_up(void **state G_GNUC_UNUSED)
{
	g_autoptr(record_t) a = summary_of_one_site("A.run(A.java:1)");
	g_autoptr(record_t) b = summary_of_one_site("B.run(B.java:1)");
	g_autoptr(record_t) sum = summaries_merge(a, b);
	const struct allocations *all = &sum->summary.allocations;
	allocation_list_t classes = allocations_by_frames(&all->sites, 0, sum);

	assert_int_equal(all->sites.count, 2);
	assert_int_equal(all->unsampled_bytes.value, 2);
	assert_int_equal(all->caveats.count, 1);
	assert_int_equal(classes.count, 1);
	assert_int_equal(classes.items[0].bytes.value, 20);
	assert_string_equal(classes.items[0].stack.items[0], FRAMES_CUT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(countless_sites_fit_a_line_and_keep_their_bytes),
		cmocka_unit_test(the_samples_of_workers_add_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
