#include "process/mapped_image.h"

#include "base/file.h"
#include "base/printable.h"
#include "elf/elf_file.h"
#include "elf/image.h"
#include "process/mapped_file.h"
#include "process/overlay.h"

#include <unistd.h>

/*
 * A process may map part of the code once more, as V8 does with its builtins, or code that has been
 * appended to the file, as a single-file .NET program does. The loader's mapping is the one that
 * begins with the segment. Returns its start, or 0.
 */
static uint64_t start_of_whole(const struct process *process, const struct mapping *part,
			       uint64_t file_offset)
{
	g_autofree char *maps = process_read_file(process, "maps", NULL);
	char *rest = maps;

	for (const char *line; (line = strsep(&rest, "\n"));) {
		g_autoptr(GPtrArray) parsed = mappings_parse(line, strlen(line));
		const struct mapping *each = parsed->len ? parsed->pdata[0] : NULL;

		if (each && each->inode == part->inode && each->file_offset == file_offset &&
		    !strcmp(each->path, part->path))
			return each->start;
	}
	return 0;
}

/*
 * lld packs segments into shared file pages, so one file offset is mapped at several addresses.
 * The mapping is executable, and that tells which segment it is.
 */
static bool find_bias(struct image *image, const struct process *process,
		      const struct mapping *mapping)
{
	uint64_t page_mask = ~((uint64_t)sysconf(_SC_PAGESIZE) - 1);

	for (size_t i = 0; i < image_file(image)->segment_count; i++) {
		const GElf_Phdr *segment = &image_file(image)->segments[i];
		uint64_t first_page = segment->p_offset & page_mask;

		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
			continue;

		bool is_inside = mapping->file_offset >= first_page &&
				 mapping->file_offset < segment->p_offset + segment->p_filesz;
		uint64_t skipped = mapping->file_offset - first_page;
		uint64_t start = skipped ? start_of_whole(process, mapping, first_page) : 0;

		if (!is_inside && !start)
			continue;
		image_set_bias(image, (start ? start : mapping->start - skipped) - first_page -
					      (segment->p_vaddr - segment->p_offset));
		return true;
	}
	return false;
}

/* Takes the descriptor over. */
static struct image *image_at(struct process *process, const struct mapping *mapping, int fd,
			      struct error *err)
{
	g_autoptr(image_t) image = image_from_fd(fd, mapping->path, err);

	if (image && !find_bias(image, process, mapping)) {
		fail(err, "%s: corrupt ELF file (no code segment fits its mapping)" ELF_WAY_OUT,
		     image_path(image));
		return NULL;
	}
	return g_steal_pointer(&image);
}

struct image *image_open_or_copy(struct process *process, const struct mapping *mapping,
				 bool *is_copy, struct error *err)
{
	g_autofree char *path = valid_text(mapping->path, strlen(mapping->path));
	scoped_fd fd = mapped_file_open(process, mapping, err);

	*is_copy = false;
	if (fd < 0) {
		fail_in(err, "%s", path);
		return NULL;
	}
	if (!overlay_is_copy(process, mapping, fd))
		return image_at(process, mapping, g_steal_fd(&fd), err);

	int original = overlay_open_original(process, mapping, fd);

	if (original >= 0)
		return image_at(process, mapping, original, err);
	*is_copy = true;
	fail(err,
	     "%s was copied up on overlayfs after the process loaded it, as by a chown or an "
	     "upgrade, and the original's layer is out of sight; run gctrace on the container's "
	     "host, or restart the process",
	     path);
	return image_at(process, mapping, g_steal_fd(&fd), NULL);
}

struct image *image_open(struct process *process, const struct mapping *mapping, struct error *err)
{
	bool is_copy;
	g_autoptr(image_t) image = image_open_or_copy(process, mapping, &is_copy, err);

	return is_copy ? NULL : g_steal_pointer(&image);
}

struct symbols *symbols_load_mapped(struct image *image, const struct process *process,
				    struct error *err)
{
	scoped_fd root = process_open_root(process);

	return symbols_load(image, root, err);
}
