#include "elf/function_table.h"
#include "elf/pointers.h"
#include "elf/symbols.h"
#include "support.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

static uint64_t address_of(void *library, const char *name)
{
	return (uintptr_t)dlsym(library, name);
}

static uint64_t loader_bias(void *library)
{
	struct link_map *map;

	assert_int_equal(dlinfo(library, RTLD_DI_LINKMAP, &map), 0);
	return map->l_addr;
}

/* The loader has relocated the same pointers in this process. */
static void assert_finds_functions_and_pointers(const struct image *image, uint64_t function)
{
	g_autoptr(GArray) table = function_table_load(image);
	g_autoptr(GArray) pointers = pointers_load(image, ".data.rel.ro");
	struct function_range range = function_table_find(table, function + 1);
	uint64_t section_at;

	assert_int_equal(range.entry, function);
	assert_int_equal(function_table_find(table, function + range.size - 1).entry, function);
	assert_int_not_equal(function_table_find(table, function + range.size).entry, function);
	assert_int_not_equal(function_table_find(table, function - 1).entry, function);
	assert_true(image_section(image, ".data.rel.ro", &section_at, NULL));
	assert_int_equal(function_table_find(table, section_at).entry, 0);
	assert_int_equal(pointers->len, 2);
	assert_memory_equal(pointers->data, (void *)section_at, 2 * sizeof(uint64_t));
	assert_null(pointers_load(image, ".no_such_section"));
}

static void assert_agrees_with_loader(const char *name)
{
	void *library = dlopen(scratch_copy(name, name), RTLD_NOW);
	g_autoptr(image_t) image = image_in(getpid(), name);
	uint64_t code = address_of(library, "sample_end"), offset;
	uint64_t numbers = address_of(library, "sample_numbers");
	g_autoptr(GByteArray) file = fixture_bytes(name);
	int values[3];

	assert_int_equal(image_bias(image), loader_bias(library));
	assert_true(image_code_offset(image, code, &offset));
	assert_memory_equal(file->data + offset, (void *)code, 8);
	assert_false(image_code_offset(image, numbers, &offset));
	assert_true(image_read(image, numbers, values, sizeof(values)));
	assert_memory_equal(values, ((int[]){ 11, 22, 33 }), sizeof(values));
	assert_finds_functions_and_pointers(image, code);
	dlclose(library);
}

static void agrees_with_the_loader_on_a_gnu_ld_library(void **state G_GNUC_UNUSED)
{
	require_root();
	assert_agrees_with_loader("bfd.so");
}

static void agrees_with_the_loader_when_segments_share_a_page(void **state G_GNUC_UNUSED)
{
	require_root();
	assert_agrees_with_loader("lld.so");
}

static void agrees_with_the_loader_on_the_program_itself(void **state G_GNUC_UNUSED)
{
	g_autoptr(image_t) image = NULL;

	require_root();
	image = image_in(getpid(), "test_image");
	assert_int_equal(image_bias(image), loader_bias(dlopen(NULL, RTLD_NOW)));
}

static void holds_the_mapped_file_past_replacement_and_exit(void **state G_GNUC_UNUSED)
{
	g_autoptr(image_t) image = NULL;
	g_autoptr(GByteArray) original = NULL;
	g_autofree char *held = NULL, *text = NULL;
	void *library;

	require_root();
	library = dlopen(scratch_copy("my jdk/lib.so", "bfd.so"), RTLD_NOW);
	scratch_copy("my jdk/lib.so", "lld.so");
	image = image_in(child_start(NULL), "lib.so");
	child_kill();
	assert_string_equal(image_name(image), "lib.so");
	assert_true(g_str_has_suffix(image_path(image), "/my jdk/lib.so"));
	text = image_read_text(image, address_of(library, "sample_text"), 64);
	assert_string_equal(text, "G1 Evacuation Pause");
	original = fixture_bytes("bfd.so");
	assert_true(g_file_get_contents(image_held_path(image), &held, NULL, NULL));
	assert_memory_equal(held, original->data, original->len);
	dlclose(library);
}

static void opens_a_mapping_that_was_split_but_not_one_that_is_gone(void **state G_GNUC_UNUSED)
{
	size_t page = sysconf(_SC_PAGESIZE);
	g_autoptr(process_t) self = NULL;
	g_autoptr(GPtrArray) mappings = NULL;
	g_autoptr(image_t) image = NULL;
	struct error err;
	char *code;
	int fd;

	require_root();
	fd = open(scratch_copy("split.so", "lld.so"), O_RDONLY);
	code = mmap(NULL, 2 * page, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	close(fd);
	self = process_open(getpid(), NULL);
	mappings = mappings_read(self, NULL);
	assert_int_equal(mprotect(code + page, page, PROT_READ), 0);
	image = image_open(self, mappings_find(mappings, "split.so"), &err);
	assert_non_null(image);
	munmap(code, 2 * page);
	assert_null(image_open(self, mappings_find(mappings, "split.so"), &err));
	assert_contains(err.text, "split.so: the process no longer has it mapped");
}

static void reads_only_what_the_file_holds(void **state G_GNUC_UNUSED)
{
	g_autoptr(image_t) image = image_of_file(FIXTURES "/bfd.so", NULL);
	g_autoptr(symbols_t) symbols = symbols_load_exported(image, NULL);
	uint64_t zeroes = symbols_address(symbols, "sample_zeroes");
	char byte;

	assert_int_not_equal(zeroes, 0);
	assert_false(image_read(image, zeroes + 65535, &byte, 1));
	assert_false(image_read(image, symbols_address(symbols, "sample_text"), &byte, SIZE_MAX));
	assert_null(image_read_text(image, zeroes + 100, 10));
	assert_null(image_read_text(image, symbols_address(symbols, "sample_text"), 19));
}

static void finds_sections_by_name(void **state G_GNUC_UNUSED)
{
	g_autoptr(image_t) image = image_of_file(FIXTURES "/bfd.so", NULL);
	g_autoptr(GByteArray) elf = fixture_bytes("bfd.so");
	uint64_t address, size;

	assert_true(image_section(image, ".text", &address, &size));
	assert_int_equal(address, elf_section_header(elf, ".text")->sh_addr);
	assert_int_equal(size, elf_section_header(elf, ".text")->sh_size);
	assert_true(image_section(image, ".symtab", &address, &size));
	assert_int_equal(address, 0);
	assert_false(image_section(image, ".absent", &address, &size));
}

static void counts_usdt_sites_even_when_stripped(void **state G_GNUC_UNUSED)
{
	g_autoptr(image_t) image = image_of_file(FIXTURES "/bfd.stripped", NULL);

	assert_int_equal(image_usdt_sites(image, "sample", "begin"), 2);
	assert_int_equal(image_usdt_sites(image, "sample", "end"), 1);
	assert_int_equal(image_usdt_sites(image, "sample", "beg"), 0);
	assert_int_equal(image_usdt_sites(image, "sample", NULL), 3);
	assert_int_equal(image_usdt_sites(image, "hotspot", NULL), 0);
}

static GByteArray *without_sections(void)
{
	GByteArray *elf = fixture_bytes("bfd.so");
	Elf64_Ehdr *header = (Elf64_Ehdr *)elf->data;

	header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
	return elf;
}

static void accepts_a_file_without_section_headers(void **state G_GNUC_UNUSED)
{
	g_autoptr(GByteArray) elf = without_sections();
	g_autoptr(image_t) image = image_of_file(scratch_write("bare", elf->data, elf->len), NULL);
	g_autoptr(symbols_t) symbols = symbols_load(image, -1, NULL);

	assert_int_equal(image_usdt_sites(image, "sample", NULL), 0);
	assert_false(symbols_complete(symbols));
	assert_int_equal(symbols_address(symbols, "*"), 0);
}

static void assert_refused(const void *bytes, size_t size, const char *reason)
{
	struct error err;

	assert_null(image_of_file(scratch_write("bad.so", bytes, size), &err));
	assert_contains(err.text, "bad.so: ");
	assert_contains(err.text, reason);
}

static void refuses_a_file_cut_off_anywhere(void **state G_GNUC_UNUSED)
{
	g_autoptr(GByteArray) elf = fixture_bytes("bfd.so");
	g_autoptr(GByteArray) bare = without_sections();

	for (size_t size = 0; size < elf->len; size += 61)
		assert_refused(elf->data, size, "truncated");
	assert_refused(elf->data, elf->len - 1, "truncated");
	assert_refused(bare->data, elf_section_header(elf, ".data")->sh_offset,
		       "a segment lies past");
}

static void names_what_is_wrong_with_a_header(void **state G_GNUC_UNUSED)
{
	static const struct {
		size_t offset;
		uint16_t value;
		const char *reason;
	} damages[] = {
		{ EI_MAG0, 0x2123, "not an ELF file" },
		{ EI_CLASS, ELFCLASS32 | ELFDATA2LSB << 8, "32-bit" },
		{ offsetof(Elf64_Ehdr, e_machine), EM_S390, "another machine" },
		{ offsetof(Elf64_Ehdr, e_type), ET_REL, "neither a program nor" },
		{ offsetof(Elf64_Ehdr, e_phnum), PN_XNUM, "more than 256 segments" },
		{ offsetof(Elf64_Ehdr, e_phnum), 0, "no loadable segment" },
		{ offsetof(Elf64_Ehdr, e_shnum), 0, "more than 4096 sections" },
		{ offsetof(Elf64_Ehdr, e_shentsize), 1, "wrong size" },
		{ offsetof(Elf64_Ehdr, e_shstrndx), 999, "string table is missing" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(damages); i++) {
		g_autoptr(GByteArray) elf = fixture_bytes("bfd.so");

		memcpy(elf->data + damages[i].offset, &damages[i].value, sizeof(uint16_t));
		assert_refused(elf->data, elf->len, damages[i].reason);
	}
}

static void use_everything(struct image *image)
{
	g_autoptr(symbols_t) symbols = symbols_load(image, -1, NULL);
	g_autoptr(GArray) all = symbols ? symbols_match(symbols, "*a*") : NULL;
	uint64_t address, size;

	image_usdt_sites(image, "sample", "begin");
	image_section(image, ".text", &address, &size);
	for (guint i = 0; all && i < all->len; i++)
		g_free(image_read_text(image, g_array_index(all, struct symbol, i).address, 64));
}

/* The sanitizers are the judges here. */
static void survives_damage_to_any_word_of_a_file(void **state G_GNUC_UNUSED)
{
	static const char *const fixtures[] = { "lld.so", "bfd.stripped" };
	static const uint32_t values[] = { 0, 1, 0x7ffffffd, UINT32_MAX };

	for (size_t f = 0; f < G_N_ELEMENTS(fixtures); f++) {
		g_autoptr(GByteArray) elf = fixture_bytes(fixtures[f]);
		const char *path = scratch_write("damaged.so", elf->data, elf->len);
		int fd = open(path, O_WRONLY);

		for (size_t at = 0; at + 4 <= elf->len; at += 4) {
			for (size_t v = 0; v < G_N_ELEMENTS(values); v++) {
				g_autoptr(image_t) image = NULL;

				assert_int_equal(pwrite(fd, &values[v], 4, at), 4);
				image = image_of_file(path, NULL);
				if (image)
					use_everything(image);
			}
			assert_int_equal(pwrite(fd, elf->data + at, 4, at), 4);
		}
		close(fd);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(agrees_with_the_loader_on_a_gnu_ld_library),
		scratch_test(agrees_with_the_loader_when_segments_share_a_page),
		scratch_test(agrees_with_the_loader_on_the_program_itself),
		scratch_test(holds_the_mapped_file_past_replacement_and_exit),
		scratch_test(opens_a_mapping_that_was_split_but_not_one_that_is_gone),
		scratch_test(reads_only_what_the_file_holds),
		scratch_test(finds_sections_by_name),
		scratch_test(counts_usdt_sites_even_when_stripped),
		scratch_test(accepts_a_file_without_section_headers),
		scratch_test(refuses_a_file_cut_off_anywhere),
		scratch_test(names_what_is_wrong_with_a_header),
		scratch_test(survives_damage_to_any_word_of_a_file),
	};

	return cmocka_run_group_tests_name("image", tests, NULL, NULL);
}
