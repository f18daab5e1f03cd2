/* Finds a JVM's memory pools, and the manager that records them for each kind of collection. */
#include "runtime/hotspot/gc_objects.h"
#include "runtime/hotspot/objects.h"

#include <fnmatch.h>

#define MAX_ITEMS 32
#define MAX_NAME 64
#define POOL_NAME_OFFSET 8
#define MANAGER_NAME_OFFSET 96

/* By the names of their MXBeans. A heap without generations is one pool, and is left out. */
static const struct {
	const char *pattern;
	enum gctrace_pool pool;
} pools[] = {
	{ "*Eden Space", GCTRACE_POOL_EDEN },	{ "*Survivor Space", GCTRACE_POOL_SURVIVOR },
	{ "* Young Gen*", GCTRACE_POOL_YOUNG }, { "* Old Gen*", GCTRACE_POOL_OLD },
	{ "Tenured Gen", GCTRACE_POOL_OLD },	{ "Metaspace", GCTRACE_POOL_METASPACE },
};

/* "ZGC", the one manager of JDK 11, is not here: its record of the heap after is wrong. */
static const struct {
	const char *name;
	enum gctrace_kind kind;
} managers[] = {
	{ "Copy", GCTRACE_KIND_YOUNG },
	{ "ParNew", GCTRACE_KIND_YOUNG },
	{ "PS Scavenge", GCTRACE_KIND_YOUNG },
	{ "G1 Young Generation", GCTRACE_KIND_YOUNG },
	{ "MarkSweepCompact", GCTRACE_KIND_FULL },
	{ "ConcurrentMarkSweep", GCTRACE_KIND_FULL },
	{ "PS MarkSweep", GCTRACE_KIND_FULL },
	{ "G1 Old Generation", GCTRACE_KIND_FULL },
	{ "ConcurrentMarkSweep", GCTRACE_KIND_CONCURRENT },
	{ "Shenandoah Cycles", GCTRACE_KIND_CONCURRENT },
	{ "ZGC Cycles", GCTRACE_KIND_CONCURRENT },
	{ "ZGC Minor Cycles", GCTRACE_KIND_MINOR },
	{ "ZGC Major Cycles", GCTRACE_KIND_MAJOR },
};

static uint64_t static_of(const struct planning *planning, const char *symbol)
{
	return object_word(planning->jvm, symbols_address(planning->symbols, symbol));
}

/* Copies a GrowableArray of pointers. Returns their number. */
static size_t read_list(const struct planning *planning, const char *symbol,
			uint64_t items[MAX_ITEMS])
{
	const struct jvm *jvm = planning->jvm;
	uint64_t list = static_of(planning, symbol);
	uint64_t data = object_word(jvm, list + planning->state->gc.array_data_offset);
	uint32_t count;

	if (!process_read(jvm->process, list, &count, sizeof(count)) || count > MAX_ITEMS ||
	    !process_read(jvm->process, data, items, count * sizeof(*items)))
		return 0;
	return count;
}

static char *name_at(const struct jvm *jvm, uint64_t address)
{
	return image_read_text(jvm->image, object_word(jvm, address), MAX_NAME);
}

static void number_pools(const struct planning *planning)
{
	uint64_t items[MAX_ITEMS];
	size_t count = read_list(planning, "_ZN13MemoryService11_pools_listE", items);

	for (size_t i = 0; i < count; i++) {
		g_autofree char *name = name_at(planning->jvm, items[i] + POOL_NAME_OFFSET);

		for (size_t j = 0; name && j < G_N_ELEMENTS(pools); j++)
			if (fnmatch(pools[j].pattern, name, 0) == 0)
				planning->state->gc.pool_numbers[pools[j].pool] = (__u8)(i + 1);
	}
}

static uint64_t manager_by_name(const struct planning *planning, enum gctrace_kind kind)
{
	uint64_t items[MAX_ITEMS];
	size_t count = read_list(planning, "_ZN13MemoryService14_managers_listE", items);

	for (size_t i = 0; i < count; i++) {
		g_autofree char *name = name_at(planning->jvm, items[i] + MANAGER_NAME_OFFSET);

		for (size_t j = 0; j < G_N_ELEMENTS(managers); j++)
			if (managers[j].kind == kind && !g_strcmp0(managers[j].name, name))
				return items[i];
	}
	return 0;
}

/* The managers of JDK 8 hold no name, but there are just two. */
static uint64_t manager_of(const struct planning *planning, enum gctrace_kind kind)
{
	if (planning->jvm->jdk > 8)
		return manager_by_name(planning, kind);
	return static_of(planning, kind == GCTRACE_KIND_YOUNG
					   ? "_ZN13MemoryService17_minor_gc_managerE"
					   : "_ZN13MemoryService17_major_gc_managerE");
}

bool gc_find_pools(const struct planning *planning)
{
	struct hotspot_gc *gc = &planning->state->gc;
	const __u8 *numbers = gc->pool_numbers;
	uint64_t found[MAX_TRACERS] = { 0 };

	number_pools(planning);
	if (!numbers[GCTRACE_POOL_METASPACE] ||
	    (numbers[GCTRACE_POOL_EDEN] &&
	     !(numbers[GCTRACE_POOL_SURVIVOR] && numbers[GCTRACE_POOL_OLD])))
		return false;
	for (size_t i = 0; i < MAX_TRACERS && gc->tracers[i].vtable; i++) {
		if (planning->jvm->collector == COLLECTOR_G1 &&
		    gc->tracers[i].style == TRACER_CYCLE)
			continue; /* no manager records it */
		found[i] = manager_of(planning, gc->tracers[i].kind);
		if (!found[i])
			return false;
	}
	for (size_t i = 0; i < MAX_TRACERS; i++)
		gc->tracers[i].stat_at = found[i] ? found[i] + gc->offsets.manager_last_stat : 0;
	return true;
}
