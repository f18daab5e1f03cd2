/* ZGC's heap: a table with a page for each granule of its offsets, which are not addresses. */
#include "runtime/hotspot/heap/collectors.h"
#include "runtime/hotspot/heap/regions.h"
#include "runtime/hotspot/objects.h"

#define GRANULE_SHIFT 21
#define OFFSET_MASK_IN_JDK_11 ((UINT64_C(1) << 42) - 1)
/* A medium page holds 8,192 objects at most. */
#define MEDIUM_OBJECTS_SHIFT 13
#define LARGEST_MEDIUM_PAGE (32 << 20)
/* A page begins with its type, and with generations has its generation and its age next. */
#define AGE_AFTER_TYPE 2
#define AGE_OLD 15

enum page_type {
	PAGE_SMALL,
	PAGE_MEDIUM,
	PAGE_LARGE,
};

static bool describe(const struct heap_layout *layout, const uint8_t *descriptor,
		     struct region *region, struct region_marks *marks G_GNUC_UNUSED)
{
	const uint8_t *type = descriptor + layout->fields.kind;
	bool has_generations = layout->view_count == 1;

	region->version = (uint32_t)REGION_FIELD(layout, descriptor, version, sizeof(uint32_t));
	if (*type != PAGE_SMALL)
		region->alignment_shift = *type == PAGE_MEDIUM
						  ? (uint8_t)layout->medium_alignment_shift
						  : GRANULE_SHIFT;
	if (!has_generations)
		region->space = SPACE_UNDIVIDED;
	else if (type[AGE_AFTER_TYPE] == AGE_OLD)
		region->space = SPACE_OLD;
	else
		region->space = type[AGE_AFTER_TYPE] ? SPACE_SURVIVOR : SPACE_EDEN;
	/* JDK 11 keeps a page in the table after it has been freed. */
	if (layout->fields.users && !REGION_FIELD(layout, descriptor, users, sizeof(uint32_t)))
		return false;
	/* A page is in the table for each of its granules. */
	return *type <= PAGE_LARGE && region->bottom == (uint64_t)region->index << GRANULE_SHIFT;
}

/* In JDK 21, the names of the ZGC without generations begin with X. */
static uint64_t z_field(const struct jvm *jvm, char letter, uint64_t object, const char *name)
{
	g_autofree char *key = g_strdelimit(g_strdup(name), "?", letter);

	return FIELD(jvm, object, key);
}

/* As ZHeuristics sizes a medium page: a 32nd of the heap, rounded down to a power of two. */
static unsigned int medium_alignment_shift(uint64_t heap_bytes)
{
	uint64_t page_bytes = CLAMP(heap_bytes / 32, 1 << GRANULE_SHIFT, LARGEST_MEDIUM_PAGE);

	return g_bit_storage(page_bytes) - 1 - MEDIUM_OBJECTS_SHIFT;
}

static void find_views(const struct jvm *jvm, char letter, struct heap_layout *layout)
{
	uint64_t globals =
		object_word(jvm, z_field(jvm, letter, 0, "?GlobalsForVMStructs::_instance_p"));
	uint64_t mask_at = object_word(
		jvm, z_field(jvm, letter, globals, "?GlobalsForVMStructs::_?AddressOffsetMask"));

	layout->address_mask = jvm->jdk == 11 ? OFFSET_MASK_IN_JDK_11 : object_word(jvm, mask_at);
	/* Without generations, each of three colours of a pointer is an address. */
	layout->view_count = jvm->jdk < 21 || letter == 'X' ? MAX_VIEWS : 1;
	for (size_t i = 0; i < layout->view_count; i++)
		layout->views[i] = (layout->address_mask + 1) << i;
}

bool z_pages_find(const struct jvm *jvm, struct heap_layout *layout)
{
	char letter = vmstructs_flag_is(jvm->structs, "ZGenerational", false) ? 'X' : 'Z';
	uint64_t heap = z_field(jvm, letter, object_heap(jvm), "?CollectedHeap::_heap");
	uint64_t table = z_field(jvm, letter, heap, "?Heap::_page_table")
				 ?: FIELD(jvm, heap, "ZHeap::_pagetable");
	uint64_t map = z_field(jvm, letter, table, "?GranuleMapForPageTable::_map")
			       ?: FIELD(jvm, table, "ZAddressRangeMapForPageTable::_map");
	struct region_fields *fields = &layout->fields;

	find_views(jvm, letter, layout);
	layout->inexact_because = "ZGC" AS_IT_IS_CONCURRENT;
	layout->is_concurrent = true;
	layout->describe = describe;
	layout->table_at = object_word(jvm, map);
	/* Since JDK 12 the table begins with its size. */
	layout->region_count =
		map > table ? object_word(jvm, table) : (layout->address_mask + 1) >> GRANULE_SHIFT;
	layout->medium_alignment_shift =
		medium_alignment_shift(jvm->jdk == 11 ? UINT64_MAX : layout->max_bytes);
	fields->kind = z_field(jvm, letter, 0, "?Page::_type");
	fields->bottom = z_field(jvm, letter, 0, "?Page::_virtual");
	/* JDK 11 has these two in the same places, and does not list them. */
	fields->top = z_field(jvm, letter, 0, "?Page::_top") ?: fields->bottom + 2 * WORD_BYTES;
	fields->version = z_field(jvm, letter, 0, "?Page::_seqnum") ?: sizeof(uint32_t);
	if (jvm->jdk == 11) /* `_refcount` */
		fields->users = FIELD(jvm, 0, "ZPage::_forwarding") - WORD_BYTES;
	return layout->table_at && fields->bottom && regions_fit(layout);
}
