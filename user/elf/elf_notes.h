/* What an ELF file's notes say. Malformed or oversized notes count as none. */
#ifndef GCTRACE_ELF_ELF_NOTES_H
#define GCTRACE_ELF_ELF_NOTES_H

#include "elf/elf_file.h"

/* In hexadecimal, or NULL. Free with g_free(). */
char *elf_notes_build_id(const struct elf_file *file);

/* The USDT notes, or NULL. They stay in memory until the file is closed, so ask once. */
Elf_Data *elf_notes_usdt(const struct elf_file *file);
/* How many of them are sites of that probe, or with a NULL `name`, of that provider. */
size_t elf_notes_count_usdt(Elf_Data *notes, const char *provider, const char *name);

/* The addresses are the file's own. */
struct usdt_note {
	uint64_t address;
	uint64_t base;
	const char *arguments; /* in the notes; NULL if it is cut off, or no probe was named */
	size_t next_offset;
};

/* Moves `site`, zeroed at first, to the next of that probe, or with a NULL `name`, of any. */
bool elf_notes_next_usdt(Elf_Data *notes, const char *provider, const char *name,
			 struct usdt_note *site);

#endif
