#include "elf/debug_file.h"

#include "base/file.h"
#include "elf/elf_file.h"
#include "elf/elf_notes.h"
#include "elf/image.h"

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

static bool load_candidate(int root_fd, const char *path, const struct wanted *wanted,
			   struct symbol_table *table)
{
	int fd = root_fd >= 0 ? file_open_in_root(root_fd, path) : -1;
	g_autoptr(elf_file_t) file = fd >= 0 ? elf_file_open(fd, NULL) : NULL;
	const GElf_Shdr *section = file ? elf_file_section_of_type(file, SHT_SYMTAB) : NULL;

	return section && is_wanted(file, wanted) && symbol_table_load(table, file, section, NULL);
}

static bool load_by_build_id(int root_fd, const struct wanted *wanted, struct symbol_table *table)
{
	if (!wanted->build_id)
		return false;

	g_autofree char *path = g_strdup_printf(DEBUG_ROOT "/.build-id/%.2s/%s.debug",
						wanted->build_id, wanted->build_id + 2);

	return load_candidate(root_fd, path, wanted, table);
}

/* The kernel spells the paths of a process in a chroot from our root, not from the process's. */
static char *directory_in_root(const struct image *image, int root_fd)
{
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", root_fd);
	g_autofree char *root = g_file_read_link(link, NULL);
	g_autofree char *path = g_canonicalize_filename(image_raw_path(image), NULL);
	bool is_below = root && g_str_has_prefix(path, root) && path[strlen(root)] == '/';

	return g_path_get_dirname(is_below ? path + strlen(root) : path);
}

static bool load_by_link(const struct image *image, int root_fd, const struct wanted *wanted,
			 struct symbol_table *table)
{
	/* What goes before and after the image's directory, in the order that gdb tries them. */
	static const char *const places[][2] = { { "", "" }, { "", ".debug" }, { DEBUG_ROOT, "" } };
	g_autofree char *directory = directory_in_root(image, root_fd);

	for (size_t i = 0; wanted->link_name && i < G_N_ELEMENTS(places); i++) {
		g_autofree char *path = g_build_filename(places[i][0], directory, places[i][1],
							 wanted->link_name, NULL);

		if (load_candidate(root_fd, path, wanted, table))
			return true;
	}
	return false;
}

void debug_file_load(const struct image *image, int root_fd, struct symbol_table *table)
{
	struct wanted wanted = { .build_id = elf_notes_build_id(image_file(image)) };
	scoped_fd own_root = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);

	read_link(image_file(image), &wanted);
	if (!load_by_build_id(root_fd, &wanted, table) &&
	    !load_by_link(image, root_fd, &wanted, table))
		load_by_build_id(own_root, &wanted, table);
	g_free(wanted.build_id);
	g_free(wanted.link_name);
}
