#include "runtime/ruby/heap.h"

#include <glib.h>

/*
 * A build option that adds a member to the collector's state moves the count that GC.count returns,
 * which lies among the last of these counters. So its offset, from the code, has to match too.
 */
static const struct {
	const char *series;
	__u32 count_offset;
	struct ruby_heap heap;
} layouts[] = {
	{ "3.1.",
	  0x1b8,
	  { .slot_bytes = 40,
	    .slots_per_page = 409,
	    .allocated_offset = 0x18,
	    .marked_offset = 0xf8,
	    .pages_offset = 0x108,
	    .final_offset = 0x138,
	    .freed_offset = 0x1c0 } },
};

bool ruby_heap_find(const char *version, const struct ruby_objspace *way, struct ruby_heap *heap)
{
	for (size_t i = 0; version && i < G_N_ELEMENTS(layouts); i++) {
		if (g_str_has_prefix(version, layouts[i].series) &&
		    way->count_offset == layouts[i].count_offset) {
			*heap = layouts[i].heap;
			return true;
		}
	}
	return false;
}
