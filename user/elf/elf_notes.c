#include "elf/elf_notes.h"

#define NT_STAPSDT 3
/* A USDT note starts with the addresses of its site, of .stapsdt.base and of its semaphore. */
#define USDT_ADDRESS_BYTES (3 * sizeof(uint64_t))
#define MIN_BUILD_ID_BYTES 2
#define MAX_BUILD_ID_BYTES 64

struct note {
	const char *bytes;
	size_t size;
	size_t next_offset;
};

static Elf_Data *load_notes(const struct elf_file *file, const char *name)
{
	const GElf_Shdr *section = elf_file_section(file, name);

	if (!section || section->sh_type != SHT_NOTE || section->sh_size > ELF_MAX_NOTE_BYTES)
		return NULL;
	return elf_getdata_rawchunk(file->elf, section->sh_offset, section->sh_size, ELF_T_NHDR);
}

/* Moves `note`, zeroed at first, to the next one of that owner and type. */
static bool next_note(Elf_Data *notes, const char *owner, uint32_t type, struct note *note)
{
	size_t owner_at, bytes_at;
	GElf_Nhdr header;

	while (notes && (note->next_offset = gelf_getnote(notes, note->next_offset, &header,
							  &owner_at, &bytes_at))) {
		const char *start = notes->d_buf;

		if (header.n_type == type && header.n_namesz == strlen(owner) + 1 &&
		    memcmp(start + owner_at, owner, header.n_namesz) == 0) {
			note->bytes = start + bytes_at;
			note->size = header.n_descsz;
			return true;
		}
	}
	return false;
}

char *elf_notes_build_id(const struct elf_file *file)
{
	Elf_Data *notes = load_notes(file, ".note.gnu.build-id");
	struct note note = { 0 };
	GString *hex;

	if (!next_note(notes, ELF_NOTE_GNU, NT_GNU_BUILD_ID, &note) ||
	    note.size < MIN_BUILD_ID_BYTES || note.size > MAX_BUILD_ID_BYTES)
		return NULL;
	hex = g_string_new(NULL);
	for (size_t i = 0; i < note.size; i++)
		g_string_append_printf(hex, "%02x", (unsigned char)note.bytes[i]);
	return g_string_free(hex, FALSE);
}

Elf_Data *elf_notes_usdt(const struct elf_file *file)
{
	return load_notes(file, ".note.stapsdt");
}

/* Steps over `text` and its NUL, if the note has them at `*offset`. */
static bool skip_text(const struct note *note, size_t *offset, const char *text)
{
	size_t size = strlen(text) + 1;

	if (*offset + size > note->size || memcmp(note->bytes + *offset, text, size) != 0)
		return false;
	*offset += size;
	return true;
}

bool elf_notes_next_usdt(Elf_Data *notes, const char *provider, const char *name,
			 struct usdt_note *site)
{
	struct note note = { .next_offset = site->next_offset };
	uint64_t addresses[2];

	while (next_note(notes, "stapsdt", NT_STAPSDT, &note)) {
		size_t offset = USDT_ADDRESS_BYTES;

		if (!skip_text(&note, &offset, provider) ||
		    (name && !skip_text(&note, &offset, name)))
			continue;
		memcpy(addresses, note.bytes, sizeof(addresses));
		*site = (struct usdt_note){ addresses[0], addresses[1], NULL, note.next_offset };
		if (name && memchr(note.bytes + offset, '\0', note.size - offset))
			site->arguments = note.bytes + offset;
		return true;
	}
	return false;
}

size_t elf_notes_count_usdt(Elf_Data *notes, const char *provider, const char *name)
{
	struct usdt_note site = { 0 };
	size_t sites = 0;

	while (elf_notes_next_usdt(notes, provider, name, &site))
		sites++;
	return sites;
}
