/* What is past a limit of docs/safety.md is refused by its stated size, without being read. */
#include "base/file.h"
#include "elf/elf_file.h"
#include "elf/symbols.h"
#include "support.h"

#include <fcntl.h>
#include <unistd.h>

#define SPARSE_FILE_BYTES (1LL << 31)
#define HEADER_BYTES (64 << 10)

static uint64_t bytes_read(void)
{
	g_autofree char *text = NULL;

	assert_true(g_file_get_contents("/proc/self/io", &text, NULL, NULL));
	return g_ascii_strtoull(text + strlen("rchar: "), NULL, 10);
}

static const char *write_sparse(const char *name, const GByteArray *elf)
{
	const char *path = scratch_write(name, elf->data, elf->len);

	assert_int_equal(truncate(path, SPARSE_FILE_BYTES), 0);
	return path;
}

static void assert_refused_unread(const GByteArray *elf, const char *reason)
{
	const char *path = write_sparse("large.so", elf);
	uint64_t before = bytes_read();
	struct error err;
	g_autoptr(image_t) image = image_of_file(path, &err);

	assert_null(image ? symbols_load(image, -1, &err) : NULL);
	assert_contains(err.text, reason);
	assert_in_range(bytes_read() - before, 1, HEADER_BYTES);
}

static void too_many_headers(void **state G_GNUC_UNUSED)
{
	g_autoptr(GByteArray) elf = fixture_bytes("bfd.so");
	Elf64_Ehdr *header = (void *)elf->data;

	header->e_shnum = 4097;
	assert_refused_unread(elf, "more than 4096 sections");
	header->e_phnum = 257;
	assert_refused_unread(elf, "more than 256 segments");
}

static void too_large_tables(void **state G_GNUC_UNUSED)
{
	g_autoptr(GByteArray) elf = fixture_bytes("bfd.so");

	elf_section_header(elf, ".strtab")->sh_size = (128 << 20) + 1;
	assert_refused_unread(elf, "the limit is 134217728");
	elf_section_header(elf, ".symtab")->sh_size = (48 << 20) + sizeof(Elf64_Sym);
	assert_refused_unread(elf, "the limit is 50331648");
	elf_section_header(elf, ".shstrtab")->sh_size = ELF_MAX_SECTION_NAME_BYTES + 1;
	assert_refused_unread(elf, "the limit is 1048576");
}

static void too_large_notes_count_as_none(void **state G_GNUC_UNUSED)
{
	g_autoptr(GByteArray) elf = fixture_bytes("bfd.so");

	elf_section_header(elf, ".note.stapsdt")->sh_size = (4 << 20) + 1;

	const char *path = write_sparse("large.so", elf);
	uint64_t before = bytes_read();
	g_autoptr(image_t) image = image_of_file(path, NULL);

	assert_int_equal(image_usdt_sites(image, "sample", NULL), 0);
	assert_in_range(bytes_read() - before, 1, HEADER_BYTES);
}

static void too_large_a_debug_file_gets_no_checksum(void **state G_GNUC_UNUSED)
{
	const char *debug = scratch_copy("no-id.debug", "no-id.debug");
	g_autoptr(image_t) image = image_of_file(scratch_copy("lib.so", "no-id.stripped"), NULL);
	scoped_fd root = open("/", O_PATH | O_CLOEXEC);
	g_autoptr(symbols_t) found = symbols_load(image, root, NULL);

	assert_true(symbols_complete(found));
	assert_int_equal(truncate(debug, (1 << 30) + 1), 0);

	uint64_t before = bytes_read();
	g_autoptr(symbols_t) refused = symbols_load(image, root, NULL);

	assert_false(symbols_complete(refused));
	assert_in_range(bytes_read() - before, 1, HEADER_BYTES);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(too_many_headers),
		scratch_test(too_large_tables),
		scratch_test(too_large_notes_count_as_none),
		scratch_test(too_large_a_debug_file_gets_no_checksum),
	};

	return cmocka_run_group_tests_name("limits", tests, NULL, NULL);
}
