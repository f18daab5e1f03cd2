#include "elf/usdt.h"

#include "arch/cpu.h"
#include "base/printable.h"
#include "elf/elf_file.h"
#include "elf/elf_notes.h"
#include "elf/image.h"

#define MAX_NOP_BYTES 8
/* Twelve arguments, which is the most that a probe can have, take less than half of this. */
#define MAX_ARGUMENTS_BYTES 512

GArray *usdt_addresses(const struct image *image, const char *provider, const char *name)
{
	const struct elf_file *file = image_file(image);
	const GElf_Shdr *base = elf_file_section(file, ".stapsdt.base");
	Elf_Data *notes = image_usdt_notes(image);
	GArray *addresses = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	struct usdt_note note = { 0 };

	while (elf_notes_next_usdt(notes, provider, name, &note)) {
		/* A tool that moved the file's addresses left the notes as they were. */
		uint64_t moved = base && note.base ? base->sh_addr - note.base : 0;
		uint64_t address = note.address + moved + image_bias(image);

		g_array_append_val(addresses, address);
	}
	return addresses;
}

/* How many bytes of a note's arguments are of the form SIZE@OPERAND, with spaces between. */
static size_t readable_length(const GRegex *readable, const char *arguments)
{
	g_autoptr(GMatchInfo) match = NULL;
	int end = 0;

	if (g_regex_match_full(readable, arguments, (gssize)strnlen(arguments, MAX_ARGUMENTS_BYTES),
			       0, 0, &match, NULL))
		g_match_info_fetch_pos(match, 0, NULL, &end);
	return (size_t)end;
}

char *usdt_unreadable_argument(const struct image *image, const char *provider, const char *name)
{
	g_autofree char *pattern = g_strdup_printf("^(-?[1248]@(%s)( +|$))*", cpu.usdt_operand);
	g_autoptr(GRegex) readable = NULL;
	struct usdt_note note = { 0 };

	while (elf_notes_next_usdt(image_usdt_notes(image), provider, name, &note)) {
		if (!note.arguments || !*note.arguments)
			continue;
		if (!readable)
			readable = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);

		const char *rest = note.arguments + readable_length(readable, note.arguments);

		if (*rest)
			return valid_text(rest, MIN(strcspn(rest, " "), MAX_ARGUMENTS_BYTES));
	}
	return NULL;
}

bool usdt_is_sound(const struct image *image, const char *provider, const char *name)
{
	g_autoptr(GArray) addresses = usdt_addresses(image, provider, name);
	g_autofree char *unreadable = usdt_unreadable_argument(image, provider, name);
	uint8_t code[MAX_NOP_BYTES];

	for (guint i = 0; i < addresses->len; i++)
		if (!image_read(image, g_array_index(addresses, uint64_t, i), code, cpu.nop.size) ||
		    memcmp(code, cpu.nop.bytes, cpu.nop.size) != 0)
			return false;
	return !unreadable;
}
