#include "elf/usdt.h"

#include "arch/cpu.h"
#include "elf/elf_file.h"
#include "elf/elf_notes.h"
#include "elf/image.h"

#define MAX_NOP_BYTES 8

bool usdt_is_sound(const struct image *image, const char *provider, const char *name)
{
	const struct elf_file *file = image_file(image);
	const GElf_Shdr *base = elf_file_section(file, ".stapsdt.base");
	Elf_Data *notes = elf_notes_usdt(file);
	struct usdt_note note = { 0 };

	while (elf_notes_next_usdt(notes, provider, name, &note)) {
		/* A tool that moved the file's addresses left the notes as they were. */
		uint64_t moved = base && note.base ? base->sh_addr - note.base : 0;
		uint8_t code[MAX_NOP_BYTES];

		if (!image_read(image, note.address + moved + image_bias(image), code,
				cpu.nop.size) ||
		    memcmp(code, cpu.nop.bytes, cpu.nop.size) != 0)
			return false;
	}
	return true;
}
