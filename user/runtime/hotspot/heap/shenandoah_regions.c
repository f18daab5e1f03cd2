/* Shenandoah's heap: a table of regions. */
#include "runtime/hotspot/heap/collectors.h"
#include "runtime/hotspot/heap/regions.h"
#include "runtime/hotspot/objects.h"

/* ShenandoahHeapRegion::RegionState. The rest hold no objects. */
enum state {
	REGULAR = 2,
	HUMONGOUS_START,
	HUMONGOUS_CONT,
	PINNED_HUMONGOUS_START,
	CSET,
	PINNED,
	PINNED_CSET,
};

/* From a region's `_end` to `_empty_time`, which is set whenever it is recycled. */
#define EMPTY_TIME_AFTER_END 16

static bool describe(const struct heap_layout *layout, const uint8_t *descriptor,
		     struct region *region, struct region_marks *marks G_GNUC_UNUSED)
{
	uint64_t state = REGION_FIELD(layout, descriptor, kind, sizeof(uint32_t));
	uint64_t emptied = REGION_FIELD(layout, descriptor, version, WORD_BYTES);

	region->version = (uint32_t)(emptied ^ emptied >> 32);
	region->space = state >= HUMONGOUS_START && state <= PINNED_HUMONGOUS_START
				? SPACE_HUMONGOUS
				: SPACE_UNDIVIDED;
	region->continues = state == HUMONGOUS_CONT;
	region->is_lost = state == CSET || state == PINNED_CSET;
	return state >= REGULAR && state <= PINNED_CSET;
}

bool shenandoah_regions_find(const struct jvm *jvm, struct heap_layout *layout)
{
	uint64_t heap = object_heap(jvm), end, pinned_cset;
	const struct wanted_field fields[] = {
		{ "ShenandoahHeapRegion::_bottom", &layout->fields.bottom },
		{ "ShenandoahHeapRegion::_top", &layout->fields.top },
		{ "ShenandoahHeapRegion::_state", &layout->fields.kind },
		{ "ShenandoahHeapRegion::_end", &end },
		{ 0 },
	};
	const struct wanted_field last_state[] = {
		{ "ShenandoahHeapRegion::_pinned_cset", &pinned_cset },
		{ 0 },
	};

	if (!vmstructs_fields(jvm->structs, fields, NULL) ||
	    !vmstructs_constants(jvm->structs, last_state, NULL) || pinned_cset != PINNED_CSET)
		return false;
	layout->inexact_because = "Shenandoah" AS_IT_IS_CONCURRENT;
	layout->is_concurrent = true;
	layout->describe = describe;
	layout->fields.version = end + EMPTY_TIME_AFTER_END;
	layout->table_at = FOLLOW(jvm, heap, "ShenandoahHeap::_regions");
	layout->region_count = FOLLOW(jvm, heap, "ShenandoahHeap::_num_regions");
	layout->region_bytes = FOLLOW(jvm, 0, "ShenandoahHeapRegion::RegionSizeBytes");
	return layout->table_at && regions_fit(layout);
}
