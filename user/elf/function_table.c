#include "elf/function_table.h"

#include <string.h>

/* Fifty times what a runtime has. */
#define MAX_FUNCTIONS (1 << 20)

/* Version 1, with the encodings that every linker uses: all is 32 bits, and rows are relative. */
static const uint8_t usual_form[] = { 1, 0x1b, 0x03, 0x3b };

struct header {
	uint8_t form[sizeof(usual_form)];
	int32_t frames_offset;
	uint32_t row_count;
};

/* Both offsets are from the header. */
struct row {
	int32_t entry_offset;
	int32_t frame_offset;
};

GArray *function_table_load(const struct image *image)
{
	uint64_t address, text, text_size, least;
	struct header header;

	if (!image_section(image, ".eh_frame_hdr", &address, NULL) ||
	    !image_section(image, ".text", &text, &text_size) ||
	    !image_read(image, address, &header, sizeof(header)) ||
	    memcmp(header.form, usual_form, sizeof(usual_form)) != 0 || !header.row_count ||
	    header.row_count > MAX_FUNCTIONS || text_size > UINT64_MAX - text)
		return NULL;

	g_autofree struct row *rows = g_new(struct row, header.row_count);
	g_autoptr(GArray) table =
		g_array_sized_new(FALSE, FALSE, sizeof(uint64_t), header.row_count + 1);
	uint64_t end = text + text_size;

	if (!image_read(image, address + sizeof(header), rows, header.row_count * sizeof(*rows)))
		return NULL;
	least = text;
	for (uint32_t i = 0; i < header.row_count; i++) {
		uint64_t entry = address + (uint64_t)rows[i].entry_offset;

		if (entry < text || entry >= end)
			continue;
		if (entry < least)
			return NULL;
		g_array_append_val(table, entry);
		least = entry;
	}
	g_array_append_val(table, end);
	return g_steal_pointer(&table);
}

struct function_range function_table_find(const GArray *table, uint64_t address)
{
	const uint64_t *entries = &g_array_index(table, uint64_t, 0);
	guint low = 0, high = table->len - 1;

	if (address < entries[low] || address >= entries[high])
		return (struct function_range){ 0 };
	while (high - low > 1) {
		guint middle = low + (high - low) / 2;

		*(entries[middle] <= address ? &low : &high) = middle;
	}
	return (struct function_range){ entries[low], entries[high] - entries[low] };
}
