#include "elf/pointers.h"

/* Each is over twenty times what a runtime has. */
#define MAX_SECTION_BYTES (8 << 20)
#define MAX_RELOCATION_BYTES (32 << 20)
#define RELOCATIONS_AT_ONCE 512

/* One without a symbol holds the pointer's value. Packed relocations leave that in the section. */
static bool apply_relocations(const struct image *image, uint64_t section_at, GArray *pointers)
{
	Elf64_Rela batch[RELOCATIONS_AT_ONCE];
	uint64_t address, size;

	if (!image_section(image, ".rela.dyn", &address, &size))
		return true;
	if (size > MAX_RELOCATION_BYTES)
		return false;
	for (uint64_t done = 0; done < size; done += sizeof(batch)) {
		size_t count = MIN(size - done, sizeof(batch)) / sizeof(*batch);

		if (!image_read(image, address + done, batch, count * sizeof(*batch)))
			return false;
		for (const Elf64_Rela *each = batch; each < batch + count; each++) {
			uint64_t index = (each->r_offset + image_bias(image) - section_at) /
					 sizeof(uint64_t);

			if (index < pointers->len && !ELF64_R_SYM(each->r_info))
				g_array_index(pointers, uint64_t, index) = (uint64_t)each->r_addend;
		}
	}
	return true;
}

GArray *pointers_load(const struct image *image, const char *section)
{
	g_autoptr(GArray) pointers = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	uint64_t address, size;

	if (!image_section(image, section, &address, &size) || size < sizeof(uint64_t) ||
	    size > MAX_SECTION_BYTES)
		return NULL;
	g_array_set_size(pointers, size / sizeof(uint64_t));
	if (!image_read(image, address, pointers->data, pointers->len * sizeof(uint64_t)) ||
	    !apply_relocations(image, address, pointers))
		return NULL;
	for (guint i = 0; i < pointers->len; i++)
		if (g_array_index(pointers, uint64_t, i))
			g_array_index(pointers, uint64_t, i) += image_bias(image);
	return g_steal_pointer(&pointers);
}
