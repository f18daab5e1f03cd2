#include "target/usdt.h"

#include "target/elf_notes.h"
#include "target/file.h"
#include "target/image_private.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#define MAX_REMEMBERED_FILES 8192

#ifdef __x86_64__
static const uint8_t nop[] = { 0x90 };
#else
static const uint8_t nop[] = { 0x1f, 0x20, 0x03, 0xd5 };
#endif

bool usdt_is_sound(const struct image *image, const char *provider, const char *name)
{
	const struct elf_file *file = image_file(image);
	const GElf_Shdr *base = elf_file_section(file, ".stapsdt.base");
	Elf_Data *notes = elf_notes_usdt(file);
	struct usdt_note note = { 0 };

	while (elf_notes_next_usdt(notes, provider, name, &note)) {
		/* A tool that moved the file's addresses left the notes as they were. */
		uint64_t moved = base && note.base ? base->sh_addr - note.base : 0;
		uint8_t code[sizeof(nop)];

		if (!image_read(image, note.address + moved + image_bias(image), code,
				sizeof(code)) ||
		    memcmp(code, nop, sizeof(nop)) != 0)
			return false;
	}
	return true;
}

/* Most processes map the same few libraries, so each file without the provider is read once. */
static GHashTable *files_without;
static GMutex files_lock;

static bool is_known_without(const char *key)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&files_lock);

	return files_without && g_hash_table_contains(files_without, key);
}

static void remember_without(char *key)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&files_lock);

	if (!files_without)
		files_without = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	if (g_hash_table_size(files_without) >= MAX_REMEMBERED_FILES)
		g_hash_table_remove_all(files_without);
	g_hash_table_add(files_without, key);
}

/* NULL with errno set. The time is in it because a rebuilt file often gets the old one's inode. */
static char *file_key(const struct process *process, const struct mapping *mapping,
		      const char *provider)
{
	g_autofree char *name =
		g_strdup_printf("map_files/%" PRIx64 "-%" PRIx64, mapping->start, mapping->end);
	struct statx file;

	if (statx(process_dirfd(process), name, AT_STATX_DONT_SYNC, STATX_INO | STATX_CTIME, &file))
		return NULL;
	return g_strdup_printf("%s %x:%x %llx %llx.%x", provider, file.stx_dev_major,
			       file.stx_dev_minor, file.stx_ino,
			       (unsigned long long)file.stx_ctime.tv_sec, file.stx_ctime.tv_nsec);
}

GPtrArray *usdt_images(struct process *process, const GPtrArray *mappings, const char *provider,
		       struct error *err)
{
	g_autoptr(GPtrArray) images = g_ptr_array_new_with_free_func((GDestroyNotify)image_unref);

	for (guint i = 0; i < mappings->len; i++) {
		g_autofree char *key = file_key(process, mappings->pdata[i], provider);

		if (!key && (errno == EPERM || errno == EACCES)) {
			fail(err, "no permission to open its mapped files; run gctrace with sudo");
			return NULL;
		}
		if (key && is_known_without(key))
			continue;

		g_autoptr(image_t) image = image_open(process, mappings->pdata[i], NULL);

		if (image && image_usdt_sites(image, provider, NULL))
			g_ptr_array_add(images, g_steal_pointer(&image));
		else if (image && key)
			remember_without(g_steal_pointer(&key));
	}
	return g_steal_pointer(&images);
}
