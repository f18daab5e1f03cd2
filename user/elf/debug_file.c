#include "elf/debug_file.h"

#include "base/file.h"
#include "base/printable.h"
#include "elf/elf_notes.h"
#include "elf/image_private.h"

#include <fcntl.h>
#include <zlib.h>

#define DEBUG_ROOT "/usr/lib/debug"
/* A CRC means reading the whole file, at about a second for each GiB. A build id has no limit. */
#define MAX_CRC_FILE_BYTES (1 << 30)
#define MAX_DEBUGLINK_BYTES 512

/* What the image says of its debug file. Either string may be NULL. */
struct wanted {
	char *build_id;
	char *link_name;
	uint32_t link_crc;
};

/* .gnu_debuglink is a file name, padding to four bytes, and a CRC. */
static void read_link(const struct elf_file *file, struct wanted *wanted)
{
	const GElf_Shdr *section = elf_file_section(file, ".gnu_debuglink");
	g_autofree char *link =
		section ? elf_file_load(file, section, MAX_DEBUGLINK_BYTES, "a link", NULL) : NULL;
	size_t crc_at;

	if (!link)
		return;
	crc_at = (strnlen(link, section->sh_size) + 4) & ~(size_t)3;
	if (!range_fits(crc_at, sizeof(wanted->link_crc), section->sh_size) || strchr(link, '/'))
		return;
	memcpy(&wanted->link_crc, link + crc_at, sizeof(wanted->link_crc));
	wanted->link_name = g_steal_pointer(&link);
}

static GPtrArray *candidate_paths(const struct image *image, const struct wanted *wanted)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *absolute = g_canonicalize_filename(image_raw_path(image), NULL);
	g_autofree char *directory = g_path_get_dirname(absolute);
	const char *name = wanted->link_name;

	if (wanted->build_id)
		g_ptr_array_add(paths, g_strdup_printf(DEBUG_ROOT "/.build-id/%.2s/%s.debug",
						       wanted->build_id, wanted->build_id + 2));
	if (name) {
		g_ptr_array_add(paths, g_build_filename(directory, name, NULL));
		g_ptr_array_add(paths, g_build_filename(directory, ".debug", name, NULL));
		g_ptr_array_add(paths, g_build_filename(DEBUG_ROOT, directory, name, NULL));
	}
	return paths;
}

static bool has_crc(const struct elf_file *file, uint32_t expected)
{
	unsigned char chunk[32768];
	uLong crc = 0;

	if (file->size > MAX_CRC_FILE_BYTES)
		return false;
	for (uint64_t at = 0; at < file->size; at += sizeof(chunk)) {
		size_t size = MIN(sizeof(chunk), file->size - at);

		if (!file_read(file->fd, at, chunk, size))
			return false;
		crc = crc32(crc, chunk, size);
	}
	return crc == expected;
}

static bool is_wanted(const struct elf_file *file, const struct wanted *wanted)
{
	g_autofree char *build_id = NULL;

	if (!wanted->build_id)
		return has_crc(file, wanted->link_crc);
	build_id = elf_notes_build_id(file);
	return g_strcmp0(build_id, wanted->build_id) == 0;
}

/* Takes over `fd`, which may be -1. */
static bool load_candidate(int fd, const struct wanted *wanted, struct symbol_table *table)
{
	g_autoptr(elf_file_t) file = fd >= 0 ? elf_file_open(fd, NULL) : NULL;
	const GElf_Shdr *section = file ? elf_file_section_of_type(file, SHT_SYMTAB) : NULL;

	return section && is_wanted(file, wanted) && symbol_table_load(table, file, section, NULL);
}

static int open_own_path(const char *path)
{
	scoped_fd root = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);

	return root >= 0 ? file_open_in_root(root, path) : -1;
}

/* Looks in our own root if `process` is NULL. */
static char *search_root(const struct process *process, const GPtrArray *paths,
			 const struct wanted *wanted, struct symbol_table *table)
{
	for (guint i = 0; i < paths->len; i++) {
		const char *path = paths->pdata[i];
		int fd = process ? process_open_path(process, path) : open_own_path(path);

		if (load_candidate(fd, wanted, table))
			return valid_text(path, strlen(path));
	}
	return NULL;
}

char *debug_file_load(const struct image *image, const struct process *process,
		      struct symbol_table *table)
{
	struct wanted wanted = { .build_id = elf_notes_build_id(image_file(image)) };
	g_autoptr(GPtrArray) paths = NULL;
	char *found = NULL;

	read_link(image_file(image), &wanted);
	paths = candidate_paths(image, &wanted);
	if (process)
		found = search_root(process, paths, &wanted, table);
	if (!found)
		found = search_root(NULL, paths, &wanted, table);
	g_free(wanted.build_id);
	g_free(wanted.link_name);
	return found;
}
