/* G1's heap: a table of regions, and what tells the dead objects in them from the live. */
#include "runtime/hotspot/heap/collectors.h"
#include "runtime/hotspot/heap/regions.h"
#include "runtime/hotspot/objects.h"

/* Bits of a region's type. The lowest makes a young one a survivor, and a humongous one go on. */
#define TAG_VARIANT 1
#define TAG_YOUNG 2
#define TAG_HUMONGOUS 4
#define TAG_ARCHIVE 32
#define TAG_END 64

#define MAX_REGION_BYTES (512 << 20)
#define MAX_HEAP_OBJECT_BYTES 8192

/* What VMStructs do not give, from HeapRegion::block_size() and hr_clear() of each release. */
static const struct version {
	unsigned int since;
	unsigned int until;
	/* `version` is its count of marked or dead bytes, which a failed evacuation sets. */
	struct region_fields fields;
	/* Offsets: of the previous bitmap in the marker, and of two members of that. */
	uint64_t bitmap, covered, bits;
	/*
	 * If set, `fields` hold where a region's type is at this offset, and move with that. All
	 * lie after a pthread_mutex_t, whose size depends on the CPU and the C library.
	 */
	uint64_t moves_with_kind;
} versions[] = {
	{ 8, 8, { .kind = 0x140, .version = 0x190, .marked_limit = 0x1c0 }, 0x138, 0, 0x38, 0 },
	{ 11, 11, { .version = 0x128, .marked_limit = 0x158 }, 0x88, 0, 0x18, 0 },
	{ 17, 17, { .version = 0xf0, .marked_limit = 0xe0 }, 0x90, 8, 0x20, 0xbc },
	{ 21, 21, .fields = { .version = 0x70, .parsable_bottom = 0x68 } },
	{ 25, 27, .fields = { .version = 0x60, .parsable_bottom = 0x58 } },
};

static void describe_marks(const struct heap_layout *layout, const uint8_t *descriptor,
			   const struct region *region, struct region_marks *marks)
{
	if (layout->fields.parsable_bottom)
		marks->is_scrubbing = REGION_FIELD(layout, descriptor, parsable_bottom,
						   WORD_BYTES) != region->bottom;
	if (!layout->fields.marked_limit)
		return;
	marks->limit = REGION_FIELD(layout, descriptor, marked_limit, WORD_BYTES);

	uint64_t bitmap = process_read_number(layout->process, layout->bitmap_at, WORD_BYTES);

	marks->bits_at =
		process_read_number(layout->process, bitmap + layout->bitmap_bits, WORD_BYTES);
}

bool g1_region_describe(const struct heap_layout *layout, const uint8_t *descriptor,
			struct region *region, struct region_marks *marks)
{
	uint64_t tag = REGION_FIELD(layout, descriptor, kind, sizeof(uint32_t));

	if (!tag || tag >= TAG_END ||
	    region->bottom != layout->start + region->index * layout->region_bytes)
		return false;
	if (tag & TAG_YOUNG) {
		region->space = tag & TAG_VARIANT ? SPACE_SURVIVOR : SPACE_EDEN;
		return true;
	}
	region->space = tag & TAG_HUMONGOUS ? SPACE_HUMONGOUS : SPACE_OLD;
	region->continues = tag & TAG_HUMONGOUS && tag & TAG_VARIANT;
	/* The classes of archived objects are never unloaded. */
	if (tag & TAG_ARCHIVE)
		return true;
	if (layout->fields.version && region->space == SPACE_OLD)
		region->version =
			(uint32_t)REGION_FIELD(layout, descriptor, version, sizeof(uint32_t));
	describe_marks(layout, descriptor, region, marks);
	return true;
}

/* The heap's pointer to its marker moves between builds. It leads to a bitmap of the heap. */
static bool find_bitmap(const struct jvm *jvm, const struct version *version,
			struct heap_layout *layout)
{
	uint64_t heap = object_heap(jvm), size;

	if (!vmstructs_sizeof(jvm->structs, "G1CollectedHeap", &size) ||
	    size > MAX_HEAP_OBJECT_BYTES)
		return false;
	for (uint64_t at = heap; at - heap < size; at += WORD_BYTES) {
		uint64_t bitmap_at = resident_word(layout->memory, at) + version->bitmap;
		uint64_t covered = resident_word(layout->memory, bitmap_at) + version->covered;
		uint64_t other =
			resident_word(layout->memory, bitmap_at + WORD_BYTES) + version->covered;

		/* The pointer to the next bitmap follows. */
		if (resident_word(layout->memory, covered) == layout->start &&
		    resident_word(layout->memory, covered + WORD_BYTES) * WORD_BYTES ==
			    layout->region_count * layout->region_bytes &&
		    other != covered && resident_word(layout->memory, other) == layout->start) {
			layout->bitmap_at = bitmap_at;
			layout->bitmap_bits = version->bits;
			return true;
		}
	}
	return false;
}

/* The first region is always there. Whatever it holds, this field points into it. */
static bool points_into_region(const struct jvm *jvm, const struct heap_layout *layout,
			       uint64_t field)
{
	uint64_t address = object_word(jvm, object_word(jvm, layout->table_at) + field);

	return address - layout->start <= layout->max_bytes;
}

static bool find_marks(const struct jvm *jvm, const struct version *version,
		       struct heap_layout *layout)
{
	struct region_fields known = version->fields;

	if (version->moves_with_kind) {
		known.version += layout->fields.kind - version->moves_with_kind;
		known.marked_limit += layout->fields.kind - version->moves_with_kind;
	}
	if (!points_into_region(jvm, layout, known.marked_limit ?: known.parsable_bottom) ||
	    (known.marked_limit && !find_bitmap(jvm, version, layout)))
		return false;
	layout->fields.version = known.version;
	layout->fields.marked_limit = known.marked_limit;
	layout->fields.parsable_bottom = known.parsable_bottom;
	return true;
}

bool g1_regions_find(const struct jvm *jvm, struct heap_layout *layout)
{
	const struct version *version = NULL;
	uint64_t heap = object_heap(jvm), manager = FIELD(jvm, heap, "G1CollectedHeap::_hrm");
	uint64_t table =
		FIELD(jvm, manager, "G1HeapRegionManager::_regions", "HeapRegionManager::_regions");
	struct region_fields *fields = &layout->fields;

	for (size_t i = 0; i < G_N_ELEMENTS(versions); i++)
		if (versions[i].since <= jvm->jdk && jvm->jdk <= versions[i].until)
			version = &versions[i];
	layout->moves_old_regions = true;
	layout->describe = g1_region_describe;
	layout->table_at = FOLLOW(jvm, table, "G1HeapRegionTable::_base");
	layout->region_count = FOLLOW(jvm, table, "G1HeapRegionTable::_length");
	layout->region_bytes = FOLLOW(jvm, 0, "G1HeapRegion::GrainBytes", "HeapRegion::GrainBytes");
	layout->start = FOLLOW(jvm, heap, "CollectedHeap::_reserved");
	fields->bottom =
		FIELD(jvm, 0, "G1HeapRegion::_bottom", "HeapRegion::_bottom", "Space::_bottom");
	fields->top = FIELD(jvm, 0, "G1HeapRegion::_top", "HeapRegion::_top",
			    "G1ContiguousSpace::_top", "G1OffsetTableContigSpace::_top");
	fields->kind = FIELD(jvm, 0, "G1HeapRegion::_type", "HeapRegion::_type");
	if (!version || !find_marks(jvm, version, layout))
		layout->inexact_because = "where this JDK's G1 marks dead objects is not known";
	else
		fields->kind = fields->kind ?: version->fields.kind;
	return layout->table_at && layout->region_bytes &&
	       layout->region_bytes <= MAX_REGION_BYTES && fields->top && fields->kind &&
	       regions_fit(layout);
}
