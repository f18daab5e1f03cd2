#include "elf/symbol_table.h"

/* A longer name matches nothing, or entries that share one huge string would stall a search. */
#define MAX_NAME_BYTES 4096

/* Up to eight bytes of `text`, padded with zeroes. */
static uint64_t head_of(const char *text, size_t size)
{
	uint64_t head = 0;

	memcpy(&head, text, MIN(size, sizeof(head)));
	return head;
}

static bool is_defined(const Elf64_Sym *entry)
{
	int type = ELF64_ST_TYPE(entry->st_info);

	return (type == STT_FUNC || type == STT_OBJECT) && entry->st_shndx != SHN_UNDEF &&
	       entry->st_shndx < SHN_LORESERVE;
}

static bool keep_defined(struct symbol_table *table, size_t total, size_t names_size,
			 struct error *err)
{
	table->heads = g_new(uint64_t, total);
	for (size_t i = 0; i < total; i++) {
		const Elf64_Sym entry = table->entries[i];
		const char *name;

		if (!is_defined(&entry))
			continue;
		if (entry.st_name >= names_size)
			return fail(
				err,
				"corrupt ELF file (a symbol's name is out of bounds)" ELF_WAY_OUT);
		name = table->names + entry.st_name;
		table->heads[table->count] = head_of(name, strnlen(name, sizeof(uint64_t)));
		table->entries[table->count++] = entry;
	}
	return true;
}

bool symbol_table_load(struct symbol_table *table, const struct elf_file *file,
		       const GElf_Shdr *section, struct error *err)
{
	size_t names_size = 0;

	if (section->sh_entsize != sizeof(Elf64_Sym) || section->sh_size % sizeof(Elf64_Sym))
		return fail(err, "corrupt ELF file (wrong size of symbols)" ELF_WAY_OUT);
	table->entries =
		elf_file_load(file, section, ELF_MAX_SYMBOL_TABLE_BYTES, "a symbol table", err);
	if (!table->entries)
		return false;
	table->names = elf_file_load_strings(file, section->sh_link, ELF_MAX_STRING_TABLE_BYTES,
					     &names_size, err);
	if (table->names &&
	    keep_defined(table, section->sh_size / sizeof(Elf64_Sym), names_size, err))
		return true;
	symbol_table_clear(table);
	return false;
}

void symbol_table_clear(struct symbol_table *table)
{
	g_free(table->entries);
	g_free(table->heads);
	g_free(table->names);
	*table = (struct symbol_table){ 0 };
}

/* On bytes: GLib's patterns assume valid UTF-8, and fnmatch() depends on the locale. */
static bool glob_matches(const char *pattern, const char *name, const char *end)
{
	size_t size = strcspn(pattern, "*");

	if (strncmp(name, pattern, size) != 0)
		return false;
	if (!pattern[size])
		return name + size == end;
	for (;;) {
		name += size;
		pattern += size + 1;
		size = strcspn(pattern, "*");
		if (!pattern[size])
			return size <= (size_t)(end - name) &&
			       memcmp(end - size, pattern, size) == 0;
		name = memmem(name, end - name, pattern, size);
		if (!name)
			return false;
	}
}

static bool name_matches(const char *pattern, const char *name)
{
	size_t size = strnlen(name, MAX_NAME_BYTES);

	return size < MAX_NAME_BYTES && glob_matches(pattern, name, name + size) &&
	       (!memchr(name, '.', size) || strchr(pattern, '.'));
}

size_t symbol_table_find(const struct symbol_table *table, const char *pattern, size_t from)
{
	size_t literal_size = strcspn(pattern, "*");
	uint64_t mask = head_of("\xff\xff\xff\xff\xff\xff\xff\xff", literal_size);
	uint64_t head = head_of(pattern, literal_size);

	for (size_t i = from; i < table->count; i++) {
		if ((table->heads[i] & mask) == head &&
		    name_matches(pattern, table->names + table->entries[i].st_name))
			return i;
	}
	return table->count;
}
