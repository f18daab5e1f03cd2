/*
 * The headers of an untrusted ELF file, checked against its size and against
 * the limits below. The file is never mapped, since its owner could then raise SIGBUS in us by
 * truncating it. Errors do not name the file.
 */
#ifndef GCTRACE_ELF_ELF_FILE_H
#define GCTRACE_ELF_ELF_FILE_H

#include "base/error.h"

#include <gelf.h>
#include <glib.h>

/* Each is many times what the largest runtimes have. A sparse file can claim any size for free. */
#define ELF_MAX_SEGMENTS 256
#define ELF_MAX_SECTIONS 4096
#define ELF_MAX_SECTION_NAME_BYTES (1 << 20)
#define ELF_MAX_NOTE_BYTES (4 << 20)
#define ELF_MAX_SYMBOL_TABLE_BYTES (48 << 20)
#define ELF_MAX_STRING_TABLE_BYTES (128 << 20)

/* How every message about a damaged file ends. */
#define ELF_WAY_OUT "; reinstall it and restart the process"

typedef struct elf_file {
	int fd;
	uint64_t size;
	Elf *elf;
	GElf_Phdr *segments;
	size_t segment_count;
	GElf_Shdr *sections;
	size_t section_count;
	char *section_names;
	size_t section_names_size;
} elf_file_t;

/* Takes over `fd`, even on failure. Segments' contents go unchecked: a debug file has none. */
struct elf_file *elf_file_open(int fd, struct error *err);
void elf_file_close(struct elf_file *file);

/* The first section with that name or type, or NULL. */
const GElf_Shdr *elf_file_section(const struct elf_file *file, const char *name);
const GElf_Shdr *elf_file_section_of_type(const struct elf_file *file, uint32_t type);

/* A copy of a section that is not empty, for g_free(), or NULL. `what` names it in an error. */
void *elf_file_load(const struct elf_file *file, const GElf_Shdr *section, size_t limit,
		    const char *what, struct error *err);
/* The same for the string table with that index, which is certain to end in a NUL. */
char *elf_file_load_strings(const struct elf_file *file, size_t index, size_t limit, size_t *size,
			    struct error *err);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(elf_file_t, elf_file_close)

#endif
