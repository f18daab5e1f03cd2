#include "support.h"

#include <unistd.h>

static GPtrArray *parse(const char *text)
{
	/* No NUL after it, so that ASan sees a read past the end. */
	g_autofree char *exact = g_memdup2(text, strlen(text));

	return mappings_parse(exact, strlen(text));
}

static void lists_the_first_executable_mapping_of_each_file(void **state G_GNUC_UNUSED)
{
	g_autoptr(GPtrArray) mappings =
		parse("1000-2000 r--p 00000000 fe:01 77      /jdk/libjvm.so\n"
		      "2000-5000 r-xp 00001000 fe:01 77      /jdk/libjvm.so\n"
		      "6000-7000 r-xp 00005000 fe:01 77      /jdk/libjvm.so\n"
		      "7000-8000 rwxp 00000000 00:00 0 \n"
		      "8000-9000 r--s 00000000 fe:01 78      /jdk/modules\n"
		      "9000-a000 r-xp 00000000 00:00 0       [vdso]\n"
		      "a000-b000 r-xp 00000000 fe:02 77      /lib/libc.so.6");
	const struct mapping *jvm = mappings_find(mappings, "libjvm.so*");

	assert_int_equal(mappings->len, 2);
	assert_int_equal(jvm->start, 0x2000);
	assert_int_equal(jvm->end, 0x5000);
	assert_int_equal(jvm->file_offset, 0x1000);
	assert_int_equal(jvm->inode, 77);
	assert_string_equal(mappings_find(mappings, "libc.so*")->path, "/lib/libc.so.6");
	assert_null(mappings_find(mappings, "jdk*"));
}

static void restores_spaces_newlines_and_deleted_names(void **state G_GNUC_UNUSED)
{
	g_autoptr(GPtrArray) mappings =
		parse("1000-2000 r-xp 00000000 fe:01 7   /my jdk/a\\012b/libjvm.so (deleted)\n");

	assert_string_equal(mappings_find(mappings, "libjvm.so")->path, "/my jdk/a\nb/libjvm.so");
}

static void skips_lines_that_do_not_parse(void **state G_GNUC_UNUSED)
{
	g_autoptr(GPtrArray) mappings = parse("\n \nnonsense r-xp\n"
					      "2000-1000 r-xp 00000000 fe:01 7 /backwards\n"
					      "1000-2000 r-xp 00000000 fe:01\n"
					      "3000-4000 r-xp 00000000 fe:01 8 /good\n"
					      "5000-6000 r-");

	assert_int_equal(mappings->len, 1);
	assert_non_null(mappings_find(mappings, "good"));
}

static void finds_the_running_code_of_a_real_process(void **state G_GNUC_UNUSED)
{
	g_autoptr(process_t) self = process_open(getpid(), NULL);
	g_autoptr(GPtrArray) mappings = mappings_read(self, NULL);
	const struct mapping *program = mappings_find(mappings, "test_mappings");

	assert_in_range((uintptr_t)parse, program->start, program->end - 1);
}

static void says_that_the_process_has_exited(void **state G_GNUC_UNUSED)
{
	g_autoptr(process_t) process = process_open(child_start(NULL), NULL);
	struct error err;

	child_kill();
	assert_null(mappings_read(process, &err));
	assert_contains(err.text, "exited");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(lists_the_first_executable_mapping_of_each_file),
		scratch_test(restores_spaces_newlines_and_deleted_names),
		scratch_test(skips_lines_that_do_not_parse),
		scratch_test(finds_the_running_code_of_a_real_process),
		scratch_test(says_that_the_process_has_exited),
	};

	return cmocka_run_group_tests_name("mappings", tests, NULL, NULL);
}
