/* The input is an ELF file: its headers, symbols, notes, debug link, unwind table and code. */
#include "elf/elf_file.h"
#include "elf/elf_notes.h"
#include "elf/image.h"
#include "elf/symbols.h"
#include "elf/usdt.h"
#include "runtime/dotnet/sites.h"
#include "support.h"

#include <sys/mman.h>
#include <unistd.h>

static void use_symbols(const struct image *image, const struct symbols *symbols, size_t size)
{
	g_autoptr(GArray) matches = symbols_match(symbols, "*a*e*");

	symbols_address(symbols, "sample_begin.cold");
	for (guint i = 0; i < matches->len; i++) {
		struct symbol symbol = g_array_index(matches, struct symbol, i);
		uint64_t offset;

		g_assert(symbols_at(symbols, symbol.address, &symbol));
		if (image_code_offset(image, symbol.address, &offset))
			g_assert(offset < size);
		check_and_free_text(image_read_text(image, symbol.address, 64));
	}
}

static void search_as_for_dotnet(const struct image *image)
{
	g_autoptr(functions_t) functions = functions_open(image, NULL);
	struct collector collectors[COLLECTOR_MODE_COUNT];
	uint64_t text, size;

	if (!functions || !image_section(image, ".text", &text, &size))
		return;
	collectors_find(image, functions, DOTNET_NEWEST_MAJOR, collectors);
	suspension_site_find(functions);
	for (uint64_t at = text; at - text < MIN(size, 64); at++)
		functions_constant(functions, at);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	if (seed % 4 == 0)
		return LLVMFuzzerMutate(data, size, max_size);
	mutate_a_word(data, size, seed);
	return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("input", MFD_CLOEXEC);
	struct error err = { "" };
	uint64_t address, bytes;

	g_assert(write(fd, data, size) == (ssize_t)size);

	g_autoptr(image_t) image = image_from_fd(fd, FUZZ_BUILD "/seeds/elf/input", &err);
	g_autoptr(symbols_t) symbols = image ? symbols_load(image, -1, &err) : NULL;

	g_assert(symbols || *err.text);
	if (image)
		search_as_for_dotnet(image);
	if (!symbols)
		return 0;
	use_symbols(image, symbols, size);
	image_section(image, ".text", &address, &bytes);
	check_and_free_text(elf_notes_build_id(image_file(image)));
	if (usdt_is_sound(image, "sample", "begin") && image_usdt_sites(image, "sample", NULL))
		count_accepted();
	return 0;
}
