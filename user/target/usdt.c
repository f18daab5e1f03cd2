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

static bool parse_register(const char *name, uint8_t *index)
{
	static const char *const names[] = { "%r15", "%r14", "%r13", "%r12", "%rbp",
					     "%rbx", "%r11", "%r10", "%r9",  "%r8",
					     "%rax", "%rcx", "%rdx", "%rsi", "%rdi" };

	for (*index = 0; *index < G_N_ELEMENTS(names); ++*index)
		if (!strcmp(name, names[*index]) || !strcmp(name, names[*index] + 1))
			return true;
	return false;
}
#else
static const uint8_t nop[] = { 0x1f, 0x20, 0x03, 0xd5 };

static bool parse_register(const char *name, uint8_t *index)
{
	guint64 number;

	if (*name != 'x' || !g_ascii_string_to_unsigned(name + 1, 10, 0, 30, &number, NULL))
		return false;
	*index = (uint8_t)number;
	return true;
}
#endif

static void parse_arguments(const char *text, struct usdt_site *site)
{
	g_auto(GStrv) words = g_strsplit(text, " ", USDT_MAX_ARGUMENTS);

	for (char **word = words; *word; word++, site->register_count++) {
		const char *size = *word + (**word == '-');

		if (!g_str_has_prefix(size, "8@") ||
		    !parse_register(size + 2, &site->registers[site->register_count]))
			return;
	}
}

static bool find_semaphore(const struct elf_file *file, uint64_t address, uint64_t *offset)
{
	for (size_t i = 0; i < file->segment_count; i++) {
		const GElf_Phdr *segment = &file->segments[i];
		uint64_t into = address - segment->p_vaddr;

		if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W) &&
		    range_fits(into, sizeof(uint16_t), segment->p_filesz)) {
			*offset = segment->p_offset + into;
			return true;
		}
	}
	return false;
}

GArray *usdt_sites(const struct image *image, const char *provider)
{
	const struct elf_file *file = image_file(image);
	const GElf_Shdr *base = elf_file_section(file, ".stapsdt.base");
	Elf_Data *notes = elf_notes_usdt(file);
	GArray *sites = g_array_new(FALSE, FALSE, sizeof(struct usdt_site));
	struct usdt_note note = { 0 };

	while (elf_notes_next_usdt(notes, provider, &note)) {
		/* A tool that moved the file's addresses after linking left the notes as they were.
		 */
		uint64_t moved = base && note.base ? base->sh_addr - note.base : 0;
		struct usdt_site site = { .name = note.name,
					  .address = note.address + moved + image_bias(image) };
		uint8_t code[sizeof(nop)];

		if (!note.address) /* the linker dropped its code */
			continue;
		site.sound = image_read(image, site.address, code, sizeof(code)) &&
			     !memcmp(code, nop, sizeof(nop)) &&
			     (!note.semaphore ||
			      find_semaphore(file, note.semaphore + moved, &site.semaphore_offset));
		parse_arguments(note.arguments, &site);
		g_array_append_val(sites, site);
	}
	return sites;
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
