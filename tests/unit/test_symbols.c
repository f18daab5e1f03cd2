#include "elf/elf_file.h"
#include "elf/symbols.h"
#include "support.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* With no process, as for one that shares our root. */
static struct symbols *load(const char *path, const struct process *process, struct error *err)
{
	g_autoptr(image_t) image = image_of_file(path, NULL);
	g_autoptr(process_t) self = process_open(getpid(), NULL);

	assert_non_null(image);
	return symbols_load_mapped(image, process ? process : self, err);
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
	symbols = symbols_load(image, -1, NULL);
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

static void assert_debug_file_used(const char *path, const struct process *process, bool used)
{
	g_autoptr(symbols_t) symbols = load(path, process, NULL);

	assert_int_equal(symbols_complete(symbols), used);
	assert_int_equal(count(symbols, "sample_hidden"), used);
	assert_int_equal(count(symbols, "sample_end"), 1);
}

static void follows_a_debug_link_to_the_same_build_id(void **state G_GNUC_UNUSED)
{
	const char *path = scratch_copy("lib.so", "bfd.stripped");

	assert_debug_file_used(path, NULL, false);
	scratch_copy("bfd.debug", "other.debug");
	assert_debug_file_used(path, NULL, false);

	const char *hidden = scratch_copy(".debug/bfd.debug", "bfd.debug");

	assert_debug_file_used(path, NULL, true);
	assert_int_equal(rename(hidden, scratch_path("bfd.debug")), 0);
	assert_debug_file_used(path, NULL, true);
}

static void checks_the_crc_where_there_is_no_build_id(void **state G_GNUC_UNUSED)
{
	const char *path = scratch_copy("lib.so", "no-id.stripped");
	const char *debug_path = scratch_copy("no-id.debug", "no-id.debug");

	assert_debug_file_used(path, NULL, true);
	assert_int_equal(truncate(debug_path, 1 << 20), 0);
	assert_debug_file_used(path, NULL, false);
	/* Sparse, and too long to read through before the test times out. */
	assert_int_equal(truncate(debug_path, 1LL << 40), 0);
	assert_debug_file_used(path, NULL, false);
}

static void ignores_a_debug_file_that_is_cut_off_or_a_fifo(void **state G_GNUC_UNUSED)
{
	const char *path = scratch_copy("lib.so", "bfd.stripped");

	assert_int_equal(truncate(scratch_copy(".debug/bfd.debug", "bfd.debug"), 1000), 0);
	assert_int_equal(mkfifo(scratch_path("bfd.debug"), 0600), 0);
	assert_debug_file_used(path, NULL, false);
}

static void enter_scratch_root(void)
{
	if (chroot(scratch_path("root")) < 0)
		_exit(1);
}

static struct process *process_in_scratch_root(void)
{
	require_root();
	assert_int_equal(g_mkdir_with_parents(scratch_path("root"), 0755), 0);
	return process_open(child_start(enter_scratch_root), NULL);
}

static void follows_a_link_only_within_the_process_root(void **state G_GNUC_UNUSED)
{
	g_autoptr(process_t) process = process_in_scratch_root();
	const char *path = scratch_copy("lib.so", "bfd.stripped");
	const char *outside = scratch_copy("bfd.debug", "bfd.debug");
	g_autofree char *by_directory = g_strconcat("root/usr/lib/debug", outside, NULL);
	const char *names[] = { by_directory,
				"root/usr/lib/debug/.build-id/01/23456789abcdef.debug" };

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		assert_debug_file_used(path, process, false);

		const char *inside = scratch_copy(names[i], "bfd.debug");

		assert_debug_file_used(path, process, true);
		assert_int_equal(unlink(inside), 0);
	}
}

static void finds_the_file_beside_a_library_in_a_chroot(void **state G_GNUC_UNUSED)
{
	g_autoptr(process_t) process = process_in_scratch_root();

	scratch_copy("root/lib/bfd.debug", "bfd.debug");
	assert_debug_file_used(scratch_copy("root/lib/lib.so", "bfd.stripped"), process, true);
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
	assert_null(symbols_load(image, -1, &err));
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
		scratch_test(follows_a_link_only_within_the_process_root),
		scratch_test(finds_the_file_beside_a_library_in_a_chroot),
		scratch_test(refuses_names_that_leave_the_string_table),
		scratch_test(refuses_tables_past_the_limits),
		scratch_test(reports_a_file_truncated_after_it_was_opened),
	};

	return cmocka_run_group_tests_name("symbols", tests, NULL, NULL);
}
