#include "elf/symbols.h"

#include "elf/debug_file.h"
#include "elf/elf_file.h"
#include "elf/image.h"
#include "elf/symbol_table.h"

#include <malloc.h>

/* In the order of search. Both are kept: a partly stripped .symtab may lack exported names. */
enum {
	EXPORTED,
	FULL,
	TABLE_COUNT
};

struct symbols {
	struct symbol_table tables[TABLE_COUNT];
	uint64_t bias;
};

/* A table that the image does not have stays empty. */
static bool load_table(struct symbol_table *table, const struct image *image, uint32_t type,
		       struct error *err)
{
	const GElf_Shdr *section = elf_file_section_of_type(image_file(image), type);

	return !section || symbol_table_load(table, image_file(image), section, err) ||
	       fail_in(err, "%s", image_path(image));
}

struct symbols *symbols_load_exported(struct image *image, struct error *err)
{
	g_autoptr(symbols_t) symbols = g_new0(struct symbols, 1);

	symbols->bias = image_bias(image);
	if (!load_table(&symbols->tables[EXPORTED], image, SHT_DYNSYM, err))
		return NULL;
	return g_steal_pointer(&symbols);
}

struct symbols *symbols_load(struct image *image, int root_fd, struct error *err)
{
	g_autoptr(symbols_t) symbols = symbols_load_exported(image, err);

	if (!symbols || !load_table(&symbols->tables[FULL], image, SHT_SYMTAB, err))
		return NULL;
	if (!symbols_complete(symbols))
		debug_file_load(image, root_fd, &symbols->tables[FULL]);
	return g_steal_pointer(&symbols);
}

void symbols_free(struct symbols *symbols)
{
	bool large;

	if (!symbols)
		return;
	large = symbols_complete(symbols);
	for (int i = 0; i < TABLE_COUNT; i++)
		symbol_table_clear(&symbols->tables[i]);
	g_free(symbols);
	/* Once glibc has seen blocks this large freed, it keeps the next ones for reuse. */
	if (large)
		malloc_trim(0);
}

bool symbols_complete(const struct symbols *symbols)
{
	return symbols->tables[FULL].entries != NULL;
}

static struct symbol describe(const struct symbols *symbols, const struct symbol_table *table,
			      size_t index)
{
	const Elf64_Sym *entry = &table->entries[index];

	return (struct symbol){
		.name = table->names + entry->st_name,
		.address = entry->st_value + symbols->bias,
		.size = entry->st_size,
		.function = ELF64_ST_TYPE(entry->st_info) == STT_FUNC,
	};
}

GArray *symbols_match(const struct symbols *symbols, const char *pattern)
{
	GArray *matches = g_array_new(FALSE, FALSE, sizeof(struct symbol));
	g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);

	for (int t = 0; t < TABLE_COUNT; t++) {
		const struct symbol_table *table = &symbols->tables[t];

		for (size_t i = 0; (i = symbol_table_find(table, pattern, i)) < table->count; i++) {
			struct symbol symbol = describe(symbols, table, i);

			if (g_hash_table_add(addresses, GSIZE_TO_POINTER(symbol.address)))
				g_array_append_val(matches, symbol);
		}
	}
	return matches;
}

uint64_t symbols_address(const struct symbols *symbols, const char *pattern)
{
	for (int t = 0; t < TABLE_COUNT; t++) {
		const struct symbol_table *table = &symbols->tables[t];
		size_t index = symbol_table_find(table, pattern, 0);

		if (index < table->count)
			return describe(symbols, table, index).address;
	}
	return 0;
}

bool symbols_at(const struct symbols *symbols, uint64_t address, struct symbol *out)
{
	for (int t = 0; t < TABLE_COUNT; t++) {
		const struct symbol_table *table = &symbols->tables[t];

		for (size_t i = 0; i < table->count; i++) {
			if (table->entries[i].st_value + symbols->bias == address) {
				*out = describe(symbols, table, i);
				return true;
			}
		}
	}
	return false;
}
