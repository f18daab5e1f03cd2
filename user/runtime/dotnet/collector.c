#include "runtime/dotnet/collector.h"

#include "elf/pointers.h"

/* Places in the vtable, each with the method's name in the runtime's gcinterface.h. */
enum slot {
	GET_MEMORY_INFO = 12,
	GET_MAX_GENERATION = 29,
	GET_LAST_GC_GENERATION_SIZE = 33,
	GET_CONDEMNED_GENERATION = 37,
	GET_GC_COUNT = 39,
	SET_WAIT_FOR_GC_EVENT = 55,
	DIAG_GET_GC_SETTINGS = 71,
	GET_TOTAL_PAUSE_DURATION = 79,
};

/* GetNumberOfHeaps() is the first method after the interface, which grows. By major version. */
static const unsigned int heap_count_slots[DOTNET_NEWEST_MAJOR + 1] = {
	[8] = 86,
	[9] = 88,
	[10] = 89,
};

/* CoreCLR has some dozens of tables as long as the collector's. */
#define MAX_VTABLES 1024

struct vtable {
	const struct functions *functions;
	const uint64_t *methods;
};

/* The first variable that a method refers to, if it does so in this way and size; else 0. */
static uint64_t variable_of(const struct vtable *vtable, unsigned int slot, enum xref_kind kind,
			    size_t size)
{
	g_autoptr(GArray) xrefs = functions_xrefs(vtable->functions, vtable->methods[slot]);
	const struct xref *first = xrefs->len ? XREF_AT(xrefs, 0) : NULL;

	/* A compiler may take the address first, and go through that. */
	if (first && (first->kind == XREF_ADDRESS || (first->kind == kind && first->size == size)))
		return first->target;
	return 0;
}

/*
 * GetMemoryInfo() takes the addresses of three variables: the records of the latest young and full
 * collections, which lie side by side, and further on those of the background ones.
 */
static bool find_infos(const struct vtable *vtable, struct dotnet_variables *variables)
{
	g_autoptr(GArray) xrefs =
		functions_xrefs(vtable->functions, vtable->methods[GET_MEMORY_INFO]);
	uint64_t lowest = UINT64_MAX, highest = 0;

	for (guint i = 0; i < xrefs->len; i++) {
		if (XREF_AT(xrefs, i)->kind != XREF_ADDRESS)
			continue;
		lowest = MIN(lowest, XREF_AT(xrefs, i)->target);
		highest = MAX(highest, XREF_AT(xrefs, i)->target);
	}
	variables->young_info_at = lowest;
	variables->full_info_at = lowest + sizeof(struct dotnet_gc_info);
	variables->background_infos_at = highest;
	for (guint i = 0; i < xrefs->len; i++) {
		const struct xref *xref = XREF_AT(xrefs, i);

		if (xref->kind == XREF_ADDRESS && xref->target != lowest &&
		    xref->target != highest && xref->target != variables->full_info_at)
			return false;
	}
	return xrefs_find(xrefs, XREF_ADDRESS, variables->full_info_at) &&
	       highest >= variables->full_info_at + sizeof(struct dotnet_gc_info);
}

static bool read_vtable(const struct vtable *vtable, unsigned int heap_count_slot,
			struct collector *out)
{
	struct dotnet_variables *variables = &out->variables;

	if (functions_constant(vtable->functions, vtable->methods[GET_MAX_GENERATION]) !=
	    DOTNET_GEN2)
		return false;
	*out = (struct collector){
		.set_in_progress = vtable->methods[SET_IN_PROGRESS_SLOT],
		.done_event_at = variable_of(vtable, SET_WAIT_FOR_GC_EVENT, XREF_READ, 8),
		.counters_at = variable_of(vtable, GET_LAST_GC_GENERATION_SIZE, XREF_ADDRESS, 0),
		.variables = {
			.in_progress_at = variable_of(vtable, SET_IN_PROGRESS_SLOT, XREF_WRITE, 4),
			.settings_at = variable_of(vtable, GET_GC_COUNT, XREF_READ, 8),
			.paused_us_at = variable_of(vtable, GET_TOTAL_PAUSE_DURATION, XREF_READ, 8),
			.limit_at = variable_of(vtable, DIAG_GET_GC_SETTINGS, XREF_READ, 8),
			.heap_count_at = variable_of(vtable, heap_count_slot, XREF_READ, 4),
		},
	};
	return out->done_event_at && out->counters_at && variables->in_progress_at &&
	       variables->settings_at && variables->paused_us_at && variables->limit_at &&
	       variable_of(vtable, GET_CONDEMNED_GENERATION, XREF_READ, 4) ==
		       variables->settings_at + offsetof(struct dotnet_settings, generation) &&
	       (variables->heap_count_at ||
		functions_constant(vtable->functions, vtable->methods[heap_count_slot]) == 1) &&
	       find_infos(vtable, variables);
}

/* A vtable is a run of pointers to functions. It has no name, since CoreCLR has no RTTI. */
bool collectors_find(const struct image *image, const struct functions *functions,
		     unsigned int major, struct collector out[COLLECTOR_MODE_COUNT])
{
	g_autoptr(GArray) pointers = pointers_load(image, ".data.rel.ro");
	unsigned int last_slot = major <= DOTNET_NEWEST_MAJOR ? heap_count_slots[major] : 0;
	unsigned int found[COLLECTOR_MODE_COUNT] = { 0 }, run = 0, tried = 0;

	for (guint i = 0; pointers && last_slot && i < pointers->len; i++) {
		const uint64_t *pointer = &g_array_index(pointers, uint64_t, i);
		struct collector collector;

		run = functions_has_entry(functions, *pointer) ? run + 1 : 0;
		if (run != last_slot + 1)
			continue;
		if (++tried > MAX_VTABLES)
			return false;
		if (!read_vtable(&(struct vtable){ functions, pointer - last_slot }, last_slot,
				 &collector))
			continue;

		enum collector_mode mode = collector.variables.heap_count_at
						   ? COLLECTOR_SERVER
						   : COLLECTOR_WORKSTATION;

		out[mode] = collector;
		found[mode]++;
	}
	return found[COLLECTOR_WORKSTATION] == 1 && found[COLLECTOR_SERVER] == 1;
}
