/* Measuring, fitting and wrapping text by a terminal's columns. */
#include "support.h"

#include "output/text/writer.h"

#include <string.h>

static char *wrapped(const char *text, unsigned int width)
{
	const struct writer writer = { &(struct style){ .width = width }, g_string_new(NULL) };

	put(&writer, "%s", text);
	end_line(&writer);
	return g_string_free(writer.out, FALSE);
}

static void expect_wrapped(const char *text, unsigned int width, const char *expected)
{
	g_autofree char *lines = wrapped(text, width);

	assert_string_equal(lines, expected);
}

static void expect_fitted(const char *text, int columns, const char *expected)
{
	g_autofree char *fitted = text_fit(text, columns);

	assert_string_equal(fitted, expected);
}

static void text_is_measured_and_cut_in_columns(void **state G_GNUC_UNUSED)
{
	assert_int_equal(text_width("注文a"), 5);
	assert_int_equal(text_width("e\xcc\x81"), 1);
	assert_int_equal(text_width("\033[m"), strlen("\\x1b[m"));
	expect_fitted("worker", 6, "worker");
	expect_fitted("worker-1", 6, "wor...");
	expect_fitted("注文処理", 6, "注...");
	expect_fitted("worker", 2, "..");
	expect_fitted("worker", 0, "");
}

static void prose_breaks_between_words_with_a_hanging_indent(void **state G_GNUC_UNUSED)
{
	expect_wrapped("the heap is full", 16, "the heap is full\n");
	expect_wrapped("the heap is full", 15, "the heap is\n    full\n");
	expect_wrapped("  the heap is full  ", 15, "  the heap is\n      full\n");
	expect_wrapped("", 15, "\n");
}

static void only_a_word_longer_than_a_line_is_split(void **state G_GNUC_UNUSED)
{
	expect_wrapped("in /kubepods/burstable/pod1", 20, "in /kubepods/\n    burstable/pod1\n");
	expect_wrapped("at java.lang.Thread.run(Thread.java:1)", 30,
		       "at java.lang.Thread.run\n    (Thread.java:1)\n");
	expect_wrapped("注文処理注文処理", 11, "注文処理注\n    文処理\n");
}

static void what_is_copied_or_read_as_one_is_never_broken(void **state G_GNUC_UNUSED)
{
	static const char *const phrases[] = {
		"gctrace heap -p 4242 -i 30s",
		"gctrace -p 4242 --alloc -d 30s",
		"jcmd 4242 GC.class_histogram",
		"go tool pprof -inuse_space",
		"0.25 CPUs",
		"\"C2 CompilerThread0\"",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++) {
		g_autofree char *text = g_strdup_printf(
			"Raise the limit of the heap, or else see what holds it: %s. Then wait.",
			phrases[i]);

		for (unsigned int width = 40; width < 100; width++) {
			g_autofree char *lines = wrapped(text, width);

			assert_contains(lines, phrases[i]);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_is_measured_and_cut_in_columns),
		cmocka_unit_test(prose_breaks_between_words_with_a_hanging_indent),
		cmocka_unit_test(only_a_word_longer_than_a_line_is_split),
		cmocka_unit_test(what_is_copied_or_read_as_one_is_never_broken),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
