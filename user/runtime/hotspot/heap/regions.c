#include "runtime/hotspot/heap/regions.h"

/* ZGC's largest table. */
#define MAX_REGIONS (1 << 25)
#define POINTERS_AT_ONCE 8192
/* JDK 11's ZGC keeps a flag in it. */
#define POINTER_TAG UINT64_C(1)

static uint64_t last_field(const struct region_fields *at)
{
	return MAX(MAX(MAX(at->bottom, at->top), MAX(at->kind, at->version)),
		   MAX(MAX(at->marked_limit, at->parsable_bottom), at->users));
}

bool regions_fit(const struct heap_layout *layout)
{
	return last_field(&layout->fields) <= DESCRIPTOR_BYTES - WORD_BYTES &&
	       layout->region_count && layout->region_count <= MAX_REGIONS;
}

static bool describe(const struct heap_layout *layout, uint32_t index, uint64_t pointer,
		     struct region *region, struct region_marks *marks)
{
	uint8_t descriptor[DESCRIPTOR_BYTES];

	*region = (struct region){ .index = index,
				   .alignment_shift = (uint8_t)layout->format.alignment_shift };
	*marks = (struct region_marks){ 0 };
	if (!pointer || !process_read(layout->process, pointer & ~POINTER_TAG, descriptor,
				      last_field(&layout->fields) + WORD_BYTES))
		return false;
	region->bottom = REGION_FIELD(layout, descriptor, bottom, WORD_BYTES);
	region->top = REGION_FIELD(layout, descriptor, top, WORD_BYTES);
	return layout->describe(layout, descriptor, region, marks) &&
	       region->bottom < region->top && region->top - region->bottom <= layout->max_bytes &&
	       region->top <= INT64_MAX;
}

bool region_read(const struct heap_layout *layout, uint32_t index, struct region *region,
		 struct region_marks *marks)
{
	uint64_t entry_at = layout->table_at + (uint64_t)index * WORD_BYTES;
	uint64_t pointer = layout->table_at
				   ? process_read_number(layout->process, entry_at, WORD_BYTES)
				   : layout->spaces[index];

	return describe(layout, index, pointer, region, marks);
}

static void add_region(GArray *regions, const struct region *region, uint64_t *unlisted_bytes)
{
	struct region *last =
		regions->len ? &g_array_index(regions, struct region, regions->len - 1) : NULL;

	/* On JDK 8 the first region of a humongous object already reaches to its end. */
	if (region->continues && last && last->space == SPACE_HUMONGOUS &&
	    region->bottom <= last->top)
		last->top = MAX(last->top, region->top);
	else if (regions->len == MAX_LISTED_REGIONS)
		unlisted_bytes[region->space] += region->top - region->bottom;
	else if (!region->continues)
		g_array_append_val(regions, *region);
}

static int reading_order(const void *first, const void *second)
{
	const struct region *a = first, *b = second;

	return a->space - b->space ?: (a->index > b->index) - (a->index < b->index);
}

GArray *regions_list(const struct heap_layout *layout, uint64_t unlisted_bytes[SPACE_COUNT])
{
	GArray *regions = g_array_new(FALSE, FALSE, sizeof(struct region));
	g_autofree uint64_t *pointers = g_new(uint64_t, POINTERS_AT_ONCE);
	struct region_marks marks;
	struct region region;

	for (uint32_t first = 0; first < layout->region_count; first += POINTERS_AT_ONCE) {
		uint32_t count = (uint32_t)MIN(layout->region_count - first, POINTERS_AT_ONCE);

		if (layout->table_at)
			resident_read(layout->memory,
				      layout->table_at + (uint64_t)first * WORD_BYTES, pointers,
				      (size_t)count * WORD_BYTES);
		else
			memcpy(pointers, layout->spaces, sizeof(layout->spaces));
		for (uint32_t i = 0; i < count; i++)
			if (pointers[i] &&
			    describe(layout, first + i, pointers[i], &region, &marks))
				add_region(regions, &region, unlisted_bytes);
	}
	g_array_sort(regions, reading_order);
	return regions;
}
