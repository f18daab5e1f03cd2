#include "elf/image.h"

#include "base/file.h"
#include "base/printable.h"
#include "elf/elf_file.h"
#include "elf/elf_notes.h"

#include <stdio.h>
#include <unistd.h>

#define HEAD_BYTES 4096

struct image {
	struct elf_file *file;
	Elf_Data *usdt_notes;
	uint64_t bias;
	char *raw_path;
	char *path;
	char held_path[32];
	char head[HEAD_BYTES]; /* as it was when the file was opened */
};

static bool check_segments(const struct elf_file *file, struct error *err)
{
	bool loadable = false;

	for (size_t i = 0; i < file->segment_count; i++) {
		const GElf_Phdr *segment = &file->segments[i];

		if (segment->p_type != PT_LOAD)
			continue;
		if (segment->p_filesz > segment->p_memsz ||
		    !range_fits(segment->p_vaddr, segment->p_memsz, UINT64_MAX))
			return fail(
				err,
				"corrupt ELF file (a segment has an impossible size)" ELF_WAY_OUT);
		if (segment->p_filesz &&
		    !range_fits(segment->p_offset, segment->p_filesz, file->size))
			return fail(err,
				    "truncated ELF file (a segment lies past its end)" ELF_WAY_OUT);
		loadable = true;
	}
	return loadable || fail(err, "corrupt ELF file (it has no loadable segment)" ELF_WAY_OUT);
}

struct image *image_from_fd(int fd, const char *path, struct error *err)
{
	g_autoptr(image_t) image = g_atomic_rc_box_new0(struct image);

	image->raw_path = g_strdup(path);
	image->path = valid_text(path, strlen(path));
	snprintf(image->held_path, sizeof(image->held_path), "/proc/self/fd/%d", fd);
	image->file = elf_file_open(fd, err);
	if (!image->file || !check_segments(image->file, err)) {
		fail_in(err, "%s", image->path);
		return NULL;
	}
	file_read(fd, 0, image->head, MIN(image->file->size, HEAD_BYTES));
	image->usdt_notes = elf_notes_usdt(image->file);
	return g_steal_pointer(&image);
}

struct image *image_ref(struct image *image)
{
	return g_atomic_rc_box_acquire(image);
}

static void clear_image(void *data)
{
	struct image *image = data;

	elf_file_close(image->file);
	g_free(image->raw_path);
	g_free(image->path);
}

void image_unref(struct image *image)
{
	if (image)
		g_atomic_rc_box_release_full(image, clear_image);
}

const struct elf_file *image_file(const struct image *image)
{
	return image->file;
}

Elf_Data *image_usdt_notes(const struct image *image)
{
	return image->usdt_notes;
}

const char *image_raw_path(const struct image *image)
{
	return image->raw_path;
}

const char *image_path(const struct image *image)
{
	return image->path;
}

const char *image_name(const struct image *image)
{
	const char *slash = strrchr(image->path, '/');

	return slash ? slash + 1 : image->path;
}

const char *image_held_path(const struct image *image)
{
	return image->held_path;
}

void image_set_bias(struct image *image, uint64_t bias)
{
	image->bias = bias;
}

uint64_t image_bias(const struct image *image)
{
	return image->bias;
}

/* The loadable segment that covers `address`, and how far into it that is. */
static const GElf_Phdr *segment_at(const struct image *image, uint64_t address, uint64_t *into)
{
	for (size_t i = 0; i < image->file->segment_count; i++) {
		const GElf_Phdr *segment = &image->file->segments[i];

		*into = address - image->bias - segment->p_vaddr;
		if (segment->p_type == PT_LOAD && *into < segment->p_memsz)
			return segment;
	}
	return NULL;
}

bool image_code_offset(const struct image *image, uint64_t address, uint64_t *file_offset)
{
	uint64_t into;
	const GElf_Phdr *segment = segment_at(image, address, &into);

	if (!segment || !(segment->p_flags & PF_X) || into >= segment->p_filesz)
		return false;
	*file_offset = segment->p_offset + into;
	return true;
}

uint64_t image_code_address(const struct image *image, uint64_t file_offset)
{
	for (size_t i = 0; i < image->file->segment_count; i++) {
		const GElf_Phdr *segment = &image->file->segments[i];
		uint64_t into = file_offset - segment->p_offset;

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
		    into < segment->p_filesz)
			return image->bias + segment->p_vaddr + into;
	}
	return 0;
}

/*
 * On overlayfs a mapped file can be overwritten with another build, unnoticed by the process. The
 * descriptor then reads the new one. A file's head has its layout and its build id.
 */
static bool is_same_build(const struct image *image)
{
	char head[HEAD_BYTES];
	size_t size = MIN(image->file->size, HEAD_BYTES);

	return file_read(image->file->fd, 0, head, size) && !memcmp(head, image->head, size);
}

bool image_read(const struct image *image, uint64_t address, void *out, size_t size)
{
	uint64_t into;
	const GElf_Phdr *segment = segment_at(image, address, &into);

	return segment && range_fits(into, size, segment->p_filesz) &&
	       file_read(image->file->fd, segment->p_offset + into, out, size) &&
	       is_same_build(image);
}

char *image_read_text(const struct image *image, uint64_t address, size_t limit)
{
	uint64_t into;
	const GElf_Phdr *segment = segment_at(image, address, &into);

	if (!segment || into >= segment->p_filesz || !is_same_build(image))
		return NULL;
	return file_read_text(image->file->fd, segment->p_offset + into,
			      MIN(limit, segment->p_filesz - into));
}

bool image_section(const struct image *image, const char *name, uint64_t *address, uint64_t *size)
{
	const GElf_Shdr *section = elf_file_section(image->file, name);

	if (!section)
		return false;
	if (address)
		*address = section->sh_flags & SHF_ALLOC ? section->sh_addr + image->bias : 0;
	if (size)
		*size = section->sh_size;
	return true;
}

size_t image_usdt_sites(struct image *image, const char *provider, const char *name)
{
	return elf_notes_count_usdt(image->usdt_notes, provider, name);
}
