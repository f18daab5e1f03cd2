/* Which tables a summary has as text, and the words for what was evacuated. */
#include "support.h"

#include "model/histogram.h"
#include "output/text/evacuation.h"
#include "output/text/text.h"

#include <string.h>

#define MIB (UINT64_C(1) << 20)
#define FIELD(name, value) [FIGURE_EVACUATION + GCTRACE_##name] = { true, value }

static const struct style unwrapped = { .width = 100000 };

static bool says(const struct record *record, const char *part)
{
	g_autoptr(GString) text = g_string_new(NULL);

	text_lines(&unwrapped, record, text);
	return strstr(text->str, part);
}

static void add_histogram(struct record *record, enum histogram_kind kind, const char *label,
			  uint64_t count, uint64_t sum_ns)
{
	*RECORD_APPEND(record, record->summary.histograms) =
		(struct histogram){ histogram_name(kind), label, .count = known(count),
				    .sum_ns = known(sum_ns) };
}

static void add_cause(struct record *record, const char *kind, const char *cause, uint64_t count)
{
	*RECORD_APPEND(record, record->summary.counts[COUNT_COLLECTIONS]) =
		(struct count_row){ kind, cause, .count = known(count), .sum_ns = known(count) };
}

static void causes_have_a_table_only_if_a_kind_has_several(void **state G_GNUC_UNUSED)
{
	g_autoptr(record_t) record = record_new(RECORD_SUMMARY);

	add_histogram(record, HISTOGRAM_COLLECTION, "young", 5, 5);
	add_cause(record, "young", "Allocation Failure", 5);
	assert_true(says(record, "\nyoung (Allocation Failure) "));
	assert_false(says(record, "BY CAUSE"));

	add_histogram(record, HISTOGRAM_COLLECTION, "full", 3, 3);
	add_cause(record, "full", "System.gc()", 2);
	add_cause(record, "full", "Ergonomics", 1);
	assert_true(says(record, "BY CAUSE") && says(record, "\nfull (Ergonomics) "));
}

static void tables_that_repeat_the_pauses_are_left_out(void **state G_GNUC_UNUSED)
{
	g_autoptr(record_t) record = record_new(RECORD_SUMMARY);
	struct count_row *asked = RECORD_APPEND(record, record->summary.counts[COUNT_REQUESTERS]);

	*asked = (struct count_row){ .operation = "ThreadDump", .count = known(1) };
	add_histogram(record, HISTOGRAM_PAUSE, "generation 2", 4, 4);
	add_histogram(record, HISTOGRAM_COLLECTION, "full", 4, 4);
	add_cause(record, "full", "generation 2", 4);
	assert_true(says(record, "\ngeneration 2 "));
	assert_false(says(record, "COLLECTION") || says(record, "NOT FOR GC"));

	asked->thread = "poller";
	assert_true(says(record, "\nThreadDump by \"poller\" "));
}

static void tables_of_zeros_are_left_out(void **state G_GNUC_UNUSED)
{
	g_autoptr(record_t) record = record_new(RECORD_SUMMARY);

	add_histogram(record, HISTOGRAM_STALL, "Pacing", 0, 0);
	add_histogram(record, HISTOGRAM_TTSP, NULL, 3, 0);
	add_histogram(record, HISTOGRAM_PHASE, "Mark", 3, 0);
	record->summary.figures[FIGURE_HEAP_AFTER] = known(0);
	record->summary.figures[FIGURE_EVACUATION + GCTRACE_CSET_REGIONS] = known(0);
	assert_false(says(record, "COUNT") || says(record, "safepoint") || says(record, "IN USE") ||
		     says(record, "evacuation"));

	add_histogram(record, HISTOGRAM_PHASE, "Sweep", 3, 1);
	assert_true(says(record, "\nMark "));
}

static void expect_evacuation(const struct maybe *figures, const char *expected)
{
	g_autoptr(GString) text = g_string_new(NULL);

	put_evacuation(&(struct writer){ &unwrapped, text }, "", figures);
	assert_string_equal(text->str, expected);
}

static void evacuation_is_told_in_words(void **state G_GNUC_UNUSED)
{
	static const struct maybe none[FIGURE_COUNT];
	static const struct maybe g1[FIGURE_COUNT] = {
		FIELD(CSET_REGIONS, 12),   FIELD(CSET_USED_BEFORE, 24 * MIB),
		FIELD(CSET_USED_AFTER, 0), FIELD(BYTES_COPIED, 3 * MIB),
		FIELD(REGIONS_FREED, 11),  FIELD(FAILED_OBJECTS, 1),
		FIELD(FAILED_BYTES, 16),
	};
	static const struct maybe shenandoah[FIGURE_COUNT] = {
		FIELD(CSET_REGIONS, 1),	     FIELD(CSET_USED_BEFORE, 4 * MIB),
		FIELD(CSET_USED_AFTER, MIB), FIELD(COLLECTED_PROMOTED, MIB),
		FIELD(REGIONS_IMMEDIATE, 2), FIELD(IMMEDIATE_BYTES, 8 * MIB),
		FIELD(FREE_REGIONS, 0),
	};
	static const struct maybe z[FIGURE_COUNT] = { FIELD(BYTES_COPIED, 0),
						      FIELD(IMMEDIATE_BYTES, 8 * MIB) };

	expect_evacuation(none, "");
	expect_evacuation(g1,
			  "12 regions chosen (24.0M in use before), 3.00M copied, "
			  "1 object could not be moved (16B left in place), 11 regions freed\n");
	expect_evacuation(
		shenandoah,
		"1 region chosen (4.00M in use before, 1.00M in use after), 1.00M to promote, "
		"2 regions held only garbage (8.00M freed without copying)\n");
	expect_evacuation(z, "0B copied, 8.00M freed without copying\n");
}

static void every_evacuation_field_is_told_by_itself(void **state G_GNUC_UNUSED)
{
	char words[GCTRANSLATE_MAX];

	for (unsigned int field = 0; field < GCTRACE_EVACUATION_FIELD_COUNT; field++) {
		struct maybe figures[FIGURE_COUNT] = { 0 };

		figures[FIGURE_EVACUATION + field] = known(7);
		gctranslate_evacuation_words(words, sizeof(words), field, 7);
		assert_true(g_regex_match_simple("^7B?( [a-z]+)+$", words, 0, 0));
		g_strlcat(words, "\n", sizeof(words));
		expect_evacuation(figures, words);
	}
	gctranslate_evacuation_words(words, sizeof(words), UINT64_C(1) << 32, 7);
	assert_string_equal(words, "unknown (4294967296)");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(causes_have_a_table_only_if_a_kind_has_several),
		cmocka_unit_test(tables_that_repeat_the_pauses_are_left_out),
		cmocka_unit_test(tables_of_zeros_are_left_out),
		cmocka_unit_test(evacuation_is_told_in_words),
		cmocka_unit_test(every_evacuation_field_is_told_by_itself),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
