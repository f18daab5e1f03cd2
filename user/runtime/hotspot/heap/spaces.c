/* The heaps of Serial and Parallel: eden, two survivor spaces and the old generation. */
#include "runtime/hotspot/heap/collectors.h"
#include "runtime/hotspot/heap/regions.h"
#include "runtime/hotspot/objects.h"

static bool describe(const struct heap_layout *layout G_GNUC_UNUSED,
		     const uint8_t *descriptor G_GNUC_UNUSED, struct region *region,
		     struct region_marks *marks G_GNUC_UNUSED)
{
	static const enum space spaces[MAX_SPACES] = { SPACE_EDEN, SPACE_SURVIVOR, SPACE_SURVIVOR,
						       SPACE_OLD };

	region->space = spaces[region->index];
	return true;
}

static bool has_all_spaces(struct heap_layout *layout)
{
	layout->region_count = MAX_SPACES;
	layout->describe = describe;
	for (size_t i = 0; i < MAX_SPACES; i++)
		if (!layout->spaces[i])
			return false;
	return layout->fields.top && regions_fit(layout);
}

bool serial_spaces_find(const struct jvm *jvm, struct heap_layout *layout)
{
	uint64_t heap = object_heap(jvm), both = FIELD(jvm, heap, "GenCollectedHeap::_gens");
	uint64_t young = FOLLOW(jvm, heap, "SerialHeap::_young_gen", "GenCollectedHeap::_young_gen",
				"GenCollectedHeap::_gens");
	uint64_t old =
		both ? object_word(jvm, both + WORD_BYTES)
		     : FOLLOW(jvm, heap, "SerialHeap::_old_gen", "GenCollectedHeap::_old_gen");

	layout->spaces[0] = FOLLOW(jvm, young, "DefNewGeneration::_eden_space");
	layout->spaces[1] = FOLLOW(jvm, young, "DefNewGeneration::_from_space");
	layout->spaces[2] = FOLLOW(jvm, young, "DefNewGeneration::_to_space");
	layout->spaces[3] = FOLLOW(jvm, old, "TenuredGeneration::_the_space",
				   "OneContigSpaceCardGeneration::_the_space");
	layout->fields.bottom = FIELD(jvm, 0, "ContiguousSpace::_bottom", "Space::_bottom");
	layout->fields.top = FIELD(jvm, 0, "ContiguousSpace::_top");
	return has_all_spaces(layout);
}

/* Up to JDK 26 these members are static, and then what the JVM lists is no offset. */
static uint64_t parallel_generation(const struct jvm *jvm, const char *member)
{
	__u16 offset;

	return FOLLOW(jvm, object_offset(jvm, member, &offset) ? object_heap(jvm) : 0, member);
}

bool parallel_spaces_find(const struct jvm *jvm, struct heap_layout *layout)
{
	uint64_t young = parallel_generation(jvm, "ParallelScavengeHeap::_young_gen");
	uint64_t old = parallel_generation(jvm, "ParallelScavengeHeap::_old_gen");

	layout->spaces[0] = FOLLOW(jvm, young, "PSYoungGen::_eden_space");
	layout->spaces[1] = FOLLOW(jvm, young, "PSYoungGen::_from_space");
	layout->spaces[2] = FOLLOW(jvm, young, "PSYoungGen::_to_space");
	layout->spaces[3] = FOLLOW(jvm, old, "PSOldGen::_object_space");
	layout->fields.bottom = FIELD(jvm, 0, "MutableSpace::_bottom", "ImmutableSpace::_bottom");
	layout->fields.top = FIELD(jvm, 0, "MutableSpace::_top");
	return has_all_spaces(layout);
}
