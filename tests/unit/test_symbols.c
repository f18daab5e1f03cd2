#include "elf/elf_file.h"
#include "elf/symbols.h"
#include "support.h"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

static struct symbols *load(const char *path, const struct process *process, struct error *err)
{
	g_autoptr(image_t) image = image_of_file(path, NULL);

	assert_non_null(image);
	return symbols_load(image, process, err);
}

static size_t count(const struct symbols *symbols, const char *pattern)
{
	g_autoptr(GArray) matches = symbols_match(symbols, pattern);

	return matches->len;
}

static void gives_the_addresses_that_the_process_uses(void **state G_GNUC_UNUSED)
{
	g_autoptr(image_t) image = NULL;
	g_autoptr(symbols_t) symbols = NULL;
	void *library, *(*hidden_address)(void);
	struct symbol found;

	require_root();
	library = dlopen(FIXTURES "/lld.so", RTLD_NOW);
	hidden_address = dlsym(library, "sample_end");
	image = image_in(getpid(), "lld.so");
	symbols = symbols_load(image, NULL, NULL);
	assert_int_equal(symbols_address(symbols, "sample_hidden"), (uintptr_t)hidden_address());
	assert_true(symbols_at(symbols, (uintptr_t)dlsym(library, "sample_numbers"), &found));
	assert_string_equal(found.name, "sample_numbers");
	assert_int_equal(found.size, 12);
	assert_false(found.function);
	assert_true(symbols_at(symbols, (uintptr_t)hidden_address, &found));
	assert_true(found.function);
	assert_false(symbols_at(symbols, (uintptr_t)hidden_address + 1, &found));
	dlclose(library);
}

static void matches_globs_once_for_each_defined_address(void **state G_GNUC_UNUSED)
{
	g_autoptr(symbols_t) symbols = load(FIXTURES "/bfd.so", NULL, NULL);

	assert_int_equal(count(symbols, "sample_begin"), 1);
	assert_int_equal(count(symbols, "sample_begi"), 0);
	assert_int_equal(count(symbols, "sample_begin*"), 1);
	assert_int_equal(count(symbols, "sample_*"), 6);
	assert_int_equal(count(symbols, "*_numbers"), 1);
	assert_int_equal(count(symbols, "s*e_**er*s"), 2);
	assert_int_equal(count(symbols, "sample_end*end"), 0);
	assert_int_equal(count(symbols, "sample_undefined"), 0);
	assert_int_equal(count(symbols, ""), 0);
}

static void matches_a_fragment_only_by_a_pattern_with_a_dot(void **state G_GNUC_UNUSED)
{
	g_autoptr(symbols_t) symbols = load(FIXTURES "/bfd.so", NULL, NULL);

	assert_int_equal(count(symbols, "sample_begin*cold"), 0);
	assert_int_equal(count(symbols, "sample_begin.*"), 1);
}

static void loads_exported_symbols_alone(void **state G_GNUC_UNUSED)
{
	g_autoptr(image_t) image = image_of_file(FIXTURES "/bfd.so", NULL);
	g_autoptr(symbols_t) symbols = symbols_load_exported(image, NULL);

	assert_int_equal(count(symbols, "sample_end"), 1);
	assert_int_equal(count(symbols, "sample_hidden"), 0);
}

/* A NULL `debug_path` means that none may be used. */
static void assert_debug_file(const char *path, const struct process *process,
			      const char *debug_path)
{
	g_autoptr(symbols_t) symbols = load(path, process, NULL);

	assert_string_equal(symbols_debug_file(symbols) ?: "none", debug_path ?: "none");
	assert_int_equal(symbols_complete(symbols), debug_path != NULL);
	assert_int_equal(count(symbols, "sample_hidden"), debug_path != NULL);
	assert_int_equal(count(symbols, "sample_end"), 1);
}

static void follows_a_debug_link_to_the_same_build_id(void **state G_GNUC_UNUSED)
{
	const char *path = scratch_copy("lib.so", "bfd.stripped");

	assert_debug_file(path, NULL, NULL);
	scratch_copy("bfd.debug", "other.debug");
	assert_debug_file(path, NULL, NULL);
	assert_debug_file(path, NULL, scratch_copy(".debug/bfd.debug", "bfd.debug"));
	assert_debug_file(path, NULL, scratch_copy("bfd.debug", "bfd.debug"));
}

static void checks_the_crc_where_there_is_no_build_id(void **state G_GNUC_UNUSED)
{
	const char *path = scratch_copy("lib.so", "no-id.stripped");
	const char *debug_path = scratch_copy("no-id.debug", "no-id.debug");

	assert_debug_file(path, NULL, debug_path);
	assert_int_equal(truncate(debug_path, 1 << 20), 0);
	assert_debug_file(path, NULL, NULL);
	/* Sparse, and too long to read through before the test times out. */
	assert_int_equal(truncate(debug_path, 1LL << 40), 0);
	assert_debug_file(path, NULL, NULL);
}

static void ignores_a_debug_file_that_is_cut_off_or_a_fifo(void **state G_GNUC_UNUSED)
{
	const char *path = scratch_copy("lib.so", "bfd.stripped");

	assert_int_equal(truncate(scratch_copy(".debug/bfd.debug", "bfd.debug"), 1000), 0);
	assert_int_equal(mkfifo(scratch_path("bfd.debug"), 0600), 0);
	assert_debug_file(path, NULL, NULL);
}

static void enter_scratch_root(void)
{
	if (chroot(scratch_path("root")) < 0)
		_exit(1);
}

static void prefers_debug_files_in_the_process_root(void **state G_GNUC_UNUSED)
{
	static const char by_id[] = "/usr/lib/debug/.build-id/01/23456789abcdef.debug";
	const char *path = scratch_copy("lib.so", "bfd.stripped");
	const char *beside = scratch_copy("bfd.debug", "bfd.debug");
	g_autofree char *by_directory = NULL;
	g_autoptr(process_t) process = NULL;

	require_root();
	by_directory = g_strconcat("/usr/lib/debug", beside, NULL);
	assert_int_equal(mkdir(scratch_path("root"), 0755), 0);
	process = process_open(child_start(enter_scratch_root), NULL);
	assert_debug_file(path, process, beside);
	for (int i = 0; i < 2; i++) {
		const char *inside = i ? by_id : by_directory;
		g_autofree char *name = g_strconcat("root", inside, NULL);

		scratch_copy(name, "bfd.debug");
		assert_debug_file(path, process, inside);
	}
}

static void assert_refused(GByteArray *elf, off_t file_size, const char *reason)
{
	const char *path = scratch_write("bad.so", elf->data, elf->len);
	struct error err;

	assert_int_equal(truncate(path, file_size), 0);
	assert_null(load(path, NULL, &err));
	assert_contains(err.text, "bad.so: corrupt");
	assert_contains(err.text, reason);
}

static void refuses_names_that_leave_the_string_table(void **state G_GNUC_UNUSED)
{
	g_autoptr(GByteArray) elf = fixture_bytes("bfd.so");
	Elf64_Shdr *names = elf_section_header(elf, ".strtab");

	names->sh_size--;
	assert_refused(elf, elf->len, "not terminated");
	names->sh_size = 1;
	assert_refused(elf, elf->len, "out of bounds");
}

static void refuses_tables_past_the_limits(void **state G_GNUC_UNUSED)
{
	g_autoptr(GByteArray) elf = fixture_bytes("bfd.so");

	elf_section_header(elf, ".strtab")->sh_size = ELF_MAX_STRING_TABLE_BYTES + 1;
	assert_refused(elf, 1 << 30, "a string table has");
	elf_section_header(elf, ".symtab")->sh_size =
		ELF_MAX_SYMBOL_TABLE_BYTES + sizeof(Elf64_Sym);
	assert_refused(elf, 1 << 30, "a symbol table has");
}

static void reports_a_file_truncated_after_it_was_opened(void **state G_GNUC_UNUSED)
{
	const char *path = scratch_copy("lib.so", "bfd.so");
	g_autoptr(image_t) image = image_of_file(path, NULL);
	struct error err;

	assert_int_equal(truncate(path, 0), 0);
	assert_null(symbols_load(image, NULL, &err));
	assert_contains(err.text, "truncated");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(gives_the_addresses_that_the_process_uses),
		scratch_test(matches_globs_once_for_each_defined_address),
		scratch_test(matches_a_fragment_only_by_a_pattern_with_a_dot),
		scratch_test(loads_exported_symbols_alone),
		scratch_test(follows_a_debug_link_to_the_same_build_id),
		scratch_test(checks_the_crc_where_there_is_no_build_id),
		scratch_test(ignores_a_debug_file_that_is_cut_off_or_a_fifo),
		scratch_test(prefers_debug_files_in_the_process_root),
		scratch_test(refuses_names_that_leave_the_string_table),
		scratch_test(refuses_tables_past_the_limits),
		scratch_test(reports_a_file_truncated_after_it_was_opened),
	};

	return cmocka_run_group_tests_name("symbols", tests, NULL, NULL);
}
