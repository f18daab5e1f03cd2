#include "elf/usdt.h"

#include "elf/elf_notes.h"
#include "elf/image_private.h"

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
