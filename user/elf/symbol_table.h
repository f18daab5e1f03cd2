/* The defined functions and data of one ELF symbol table, in its order. */
#ifndef GCTRACE_ELF_SYMBOL_TABLE_H
#define GCTRACE_ELF_SYMBOL_TABLE_H

#include "elf/elf_file.h"

/* All zeroes is an empty table. */
struct symbol_table {
	Elf64_Sym *entries;
	/*
	 * Each name's first eight bytes. A search runs through these, and goes to the megabytes of
	 * `names`, at a cache miss each time, only for the few that fit.
	 */
	uint64_t *heads;
	size_t count;
	char *names;
};

/* Needs nothing of the file afterwards. Leaves the table empty on failure. */
bool symbol_table_load(struct symbol_table *table, const struct elf_file *file,
		       const GElf_Shdr *section, struct error *err);
void symbol_table_clear(struct symbol_table *table);

/* The index of the first match at or after `from`, by symbols_match()'s rules, or `count`. */
size_t symbol_table_find(const struct symbol_table *table, const char *pattern, size_t from);

#endif
