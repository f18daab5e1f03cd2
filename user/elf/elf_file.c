#include "elf/elf_file.h"

#include "arch/cpu.h"
#include "base/file.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

static bool fail_corrupt(struct error *err, const char *detail)
{
	return fail(err, "corrupt ELF file (%s)" ELF_WAY_OUT, detail);
}

static bool fail_truncated(struct error *err, const char *part)
{
	return fail(err, "truncated ELF file (%s lies past its end)" ELF_WAY_OUT, part);
}

static bool check_identity(const Elf64_Ehdr *header, struct error *err)
{
	if (header->e_ident[EI_CLASS] == ELFCLASS32)
		return fail(err, "a 32-bit ELF file; gctrace traces 64-bit programs only");
	if (header->e_ident[EI_CLASS] != ELFCLASS64)
		return fail_corrupt(err, "unknown class");
	if (header->e_ident[EI_DATA] != ELFDATA2LSB || header->e_machine != cpu.elf_machine)
		return fail(err,
			    "an ELF file for another machine; "
			    "this gctrace traces %s programs only",
			    cpu.name);
	if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
		return fail(err, "an ELF file that is neither a program nor a shared library");
	return true;
}

static bool check_tables(const struct elf_file *file, const Elf64_Ehdr *header, struct error *err)
{
	if (header->e_phnum > ELF_MAX_SEGMENTS)
		return fail_corrupt(err, "more than " G_STRINGIFY(ELF_MAX_SEGMENTS) " segments");
	if (header->e_phnum && header->e_phentsize != sizeof(Elf64_Phdr))
		return fail_corrupt(err, "wrong size of program headers");
	if (!range_fits(header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr), file->size))
		return fail_truncated(err, "the program header table");
	if (!header->e_shoff)
		return !header->e_shnum || fail_corrupt(err, "sections without a header table");
	/* A count of 0 stands for one that is too large for the field. */
	if (!header->e_shnum || header->e_shnum > ELF_MAX_SECTIONS)
		return fail_corrupt(err, "more than " G_STRINGIFY(ELF_MAX_SECTIONS) " sections");
	if (header->e_shentsize != sizeof(Elf64_Shdr))
		return fail_corrupt(err, "wrong size of section headers");
	if (!range_fits(header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), file->size))
		return fail_truncated(err, "the section header table");
	return true;
}

/* Comes before libelf, which allocates for any section count and hides a cut-off table. */
static bool read_header(struct elf_file *file, Elf64_Ehdr *header, struct error *err)
{
	struct stat status;

	if (fstat(file->fd, &status) < 0)
		return fail(err, "cannot read the file: %s", g_strerror(errno));
	if (!S_ISREG(status.st_mode))
		return fail(err, "not a regular file");
	file->size = status.st_size;
	if (!file_read(file->fd, 0, header, MIN(file->size, sizeof(*header))))
		return fail(err, "cannot read the file's ELF header");
	if (memcmp(header->e_ident, ELFMAG, MIN(file->size, SELFMAG)) != 0)
		return fail(err, "not an ELF file, or a corrupt one" ELF_WAY_OUT);
	if (file->size < sizeof(*header))
		return fail_truncated(err, "the header");
	return check_identity(header, err) && check_tables(file, header, err);
}

static bool read_segments(struct elf_file *file, const Elf64_Ehdr *header, struct error *err)
{
	file->segment_count = header->e_phnum;
	file->segments = g_new(GElf_Phdr, file->segment_count);
	for (size_t i = 0; i < file->segment_count; i++) {
		if (!gelf_getphdr(file->elf, i, &file->segments[i]))
			return fail_corrupt(err, elf_errmsg(-1));
	}
	return true;
}

static bool has_contents(const GElf_Shdr *section)
{
	return section->sh_type != SHT_NULL && section->sh_type != SHT_NOBITS;
}

static bool read_sections(struct elf_file *file, const Elf64_Ehdr *header, struct error *err)
{
	file->section_count = header->e_shnum;
	file->sections = g_new(GElf_Shdr, file->section_count);
	for (size_t i = 0; i < file->section_count; i++) {
		GElf_Shdr *section = &file->sections[i];

		if (!gelf_getshdr(elf_getscn(file->elf, i), section))
			return fail_corrupt(err, elf_errmsg(-1));
		if (has_contents(section) &&
		    !range_fits(section->sh_offset, section->sh_size, file->size))
			return fail_truncated(err, "a section");
	}
	if (!file->section_count || header->e_shstrndx == SHN_UNDEF)
		return true;
	file->section_names =
		elf_file_load_strings(file, header->e_shstrndx, ELF_MAX_SECTION_NAME_BYTES,
				      &file->section_names_size, err);
	return file->section_names != NULL;
}

struct elf_file *elf_file_open(int fd, struct error *err)
{
	g_autoptr(elf_file_t) file = g_new0(struct elf_file, 1);
	Elf64_Ehdr header = { 0 };

	file->fd = fd;
	if (!read_header(file, &header, err))
		return NULL;
	elf_version(EV_CURRENT);
	file->elf = elf_begin(fd, ELF_C_READ, NULL);
	if (elf_kind(file->elf) != ELF_K_ELF) {
		fail_corrupt(err, "invalid header");
		return NULL;
	}
	if (!read_segments(file, &header, err) || !read_sections(file, &header, err))
		return NULL;
	return g_steal_pointer(&file);
}

void elf_file_close(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	file_close(&file->fd);
	g_free(file->segments);
	g_free(file->sections);
	g_free(file->section_names);
	g_free(file);
}

const GElf_Shdr *elf_file_section(const struct elf_file *file, const char *name)
{
	for (size_t i = 0; i < file->section_count; i++) {
		const GElf_Shdr *section = &file->sections[i];

		if (section->sh_name < file->section_names_size &&
		    strcmp(file->section_names + section->sh_name, name) == 0)
			return section;
	}
	return NULL;
}

const GElf_Shdr *elf_file_section_of_type(const struct elf_file *file, uint32_t type)
{
	for (size_t i = 0; i < file->section_count; i++) {
		if (file->sections[i].sh_type == type)
			return &file->sections[i];
	}
	return NULL;
}

/* Not elf_getdata(), whose copy would live as long as the file is held. */
void *elf_file_load(const struct elf_file *file, const GElf_Shdr *section, size_t limit,
		    const char *what, struct error *err)
{
	g_autofree void *contents = NULL;

	if (!has_contents(section) || !section->sh_size)
		fail(err, "corrupt ELF file (%s is empty)" ELF_WAY_OUT, what);
	else if (section->sh_size > limit)
		fail(err,
		     "corrupt or oversized ELF file (%s has %" PRIu64
		     " bytes, and the limit is %zu)" ELF_WAY_OUT,
		     what, section->sh_size, limit);
	else if (!(contents = g_try_malloc(section->sh_size)))
		fail(err, "no memory for %s of %" PRIu64 " bytes", what, section->sh_size);
	else if (!file_read(file->fd, section->sh_offset, contents, section->sh_size))
		fail_truncated(err, what);
	else
		return g_steal_pointer(&contents);
	return NULL;
}

char *elf_file_load_strings(const struct elf_file *file, size_t index, size_t limit, size_t *size,
			    struct error *err)
{
	g_autofree char *strings = NULL;

	if (index >= file->section_count || file->sections[index].sh_type != SHT_STRTAB) {
		fail_corrupt(err, "a string table is missing");
		return NULL;
	}
	strings = elf_file_load(file, &file->sections[index], limit, "a string table", err);
	if (!strings)
		return NULL;
	if (strings[file->sections[index].sh_size - 1] != '\0') {
		fail_corrupt(err, "a string table is not terminated");
		return NULL;
	}
	*size = file->sections[index].sh_size;
	return g_steal_pointer(&strings);
}
