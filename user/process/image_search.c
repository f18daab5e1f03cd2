#include "process/image_search.h"

#include "base/thread.h"
#include "elf/symbols.h"
#include "process/mapped_file.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_REMEMBERED_FILES 16384

static GHashTable *files_without;
static GMutex files_lock;

static bool is_known_without(const char *key)
{
	HOLD(&files_lock);

	return files_without && g_hash_table_contains(files_without, key);
}

static void remember_without(char *key)
{
	HOLD(&files_lock);

	if (!files_without)
		files_without = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	if (g_hash_table_size(files_without) >= MAX_REMEMBERED_FILES)
		g_hash_table_remove_all(files_without);
	g_hash_table_add(files_without, key);
}

/* NULL with errno set. The time is in it because a rebuilt file often gets the old one's inode. */
static char *file_key(const struct process *process, const struct mapping *mapping,
		      const char *mark)
{
	g_autofree char *name =
		g_strdup_printf("map_files/%" PRIx64 "-%" PRIx64, mapping->start, mapping->end);
	struct statx file;

	if (statx(process_dirfd(process), name, AT_STATX_DONT_SYNC, STATX_INO | STATX_CTIME, &file))
		return NULL;
	return g_strdup_printf("%s %x:%x %llx %llx.%x", mark, file.stx_dev_major,
			       file.stx_dev_minor, file.stx_ino,
			       (unsigned long long)file.stx_ctime.tv_sec, file.stx_ctime.tv_nsec);
}

bool image_exports(struct image *image, const char *symbol)
{
	g_autoptr(symbols_t) symbols = symbols_load_exported(image, NULL);

	return symbols && symbols_address(symbols, symbol);
}

bool image_has_section(struct image *image, const char *name)
{
	return image_section(image, name, NULL, NULL);
}

static bool is_listed_before(const GPtrArray *mappings, guint index)
{
	const struct mapping *mapping = mappings->pdata[index];

	for (guint i = 0; i < index; i++) {
		const struct mapping *earlier = mappings->pdata[i];

		if (earlier->inode == mapping->inode && !strcmp(earlier->path, mapping->path))
			return true;
	}
	return false;
}

GPtrArray *images_search(struct process *process, const GPtrArray *mappings,
			 const struct image_search *search, struct error *err)
{
	g_autoptr(GPtrArray) images = g_ptr_array_new_with_free_func((GDestroyNotify)image_unref);
	char program[PATH_MAX] = "";
	struct error doubt = { "" };

	if (readlinkat(process_dirfd(process), "exe", program, sizeof(program) - 1) < 0)
		*program = '\0';
	for (guint i = 0; i < mappings->len; i++) {
		const struct mapping *mapping = mappings->pdata[i];

		/* The link ends in " (deleted)" once the file is replaced. */
		if (!g_str_has_prefix(program, mapping->path) &&
		    fnmatch(search->files, mapping->name, 0) != 0)
			continue;

		g_autofree char *key = file_key(process, mapping, search->mark);

		if (!key && (errno == EPERM || errno == EACCES)) {
			mapped_file_explain(err, errno);
			return NULL;
		}
		if (key && is_known_without(key))
			continue;

		bool is_copy;
		struct error why;
		g_autoptr(image_t) image = image_open_or_copy(process, mapping, &is_copy, &why);
		bool has = image && search->has(image, search->mark);

		if (has && is_copy) {
			fail(err, "%s", why.text);
			return NULL;
		}
		/* What was written over the runtime may be anything, so only the name is left. */
		if (is_copy && strcmp(search->files, "*") != 0 &&
		    fnmatch(search->files, mapping->name, 0) == 0)
			doubt = why;
		if (has && !is_listed_before(mappings, i))
			g_ptr_array_add(images, g_steal_pointer(&image));
		else if (!has && !is_copy && image && key)
			remember_without(g_steal_pointer(&key));
	}
	if (!images->len && *doubt.text) {
		fail(err, "%s", doubt.text);
		return NULL;
	}
	return g_steal_pointer(&images);
}

static bool has_provider(struct image *image, const char *provider)
{
	return image_usdt_sites(image, provider, NULL) > 0;
}

GPtrArray *usdt_images(struct process *process, const GPtrArray *mappings, const char *provider,
		       struct error *err)
{
	const struct image_search search = { "*", has_provider, provider };

	return images_search(process, mappings, &search, err);
}
