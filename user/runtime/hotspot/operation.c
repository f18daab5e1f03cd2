/* The names of VM operations, from whichever source a build offers, in one spelling. */
#include "arch/cpu.h"
#include "runtime/hotspot/safepoint.h"

#include <fnmatch.h>
#include <string.h>

#define MAX_OPERATIONS 512
#define MAX_NAME 128

/* Up to JDK 11 these operations describe themselves to USDT in prose. */
static const struct {
	const char *prose;
	const char *name;
} spellings[] = {
	{ "garbage-first incremental collection pause", "G1IncCollectionPause" },
	{ "garbage-first collection to satisfy allocation", "G1CollectForAllocation" },
	{ "full garbage-first collection", "G1CollectFull" },
	{ "concurrent gc", "CGC_Operation" },
	{ "G1 collect for allocation", "G1CollectForAllocation" },
	{ "G1 Full collection", "G1CollectFull" },
};

static const char *const gc_operations[] = {
	"CGC_Operation",    "CMS_*",	   "CollectFor*",
	"EpsilonCollect",   "G1*",	   "GenCollect*",
	"ParallelCollect*", "ParallelGC*", "SerialCollect*",
	"SerialGC*",	    "Shenandoah*", "XMark*",
	"XRelocateStart",   "ZMark*",	   "ZOperation",
	"ZRelocateStart*",  "GC", /* the JVMTI agent's */
};

/* These begin with a full collection, but most of their time goes to their own walk of the heap. */
static const char *const heap_walks[] = { "HeapDumper", "GC_HeapInspection", NULL };

bool operation_is_gc(const char *name, bool collected)
{
	for (size_t i = 0; name && i < G_N_ELEMENTS(gc_operations); i++)
		if (fnmatch(gc_operations[i], name, 0) == 0)
			return true;
	return collected && !(name && g_strv_contains(heap_walks, name));
}

void operation_names_read(struct jvm *jvm, const struct symbols *symbols)
{
	g_autoptr(GArray) tables = symbols_match(symbols, "_ZN12VM_Operation6_namesE");
	uint64_t addresses[MAX_OPERATIONS];

	g_ptr_array_set_size(jvm->operation_names, 0);
	if (!tables->len)
		return;

	const struct symbol *table = &g_array_index(tables, struct symbol, 0);
	size_t count = MIN(table->size / sizeof(*addresses), MAX_OPERATIONS);

	if (!process_read(jvm->process, table->address, addresses, count * sizeof(*addresses)))
		return;
	for (size_t i = 0; i < count; i++)
		g_ptr_array_add(jvm->operation_names,
				image_read_text(jvm->image, addresses[i], MAX_NAME));
}

/* What a function that only returns a small constant returns, read from its code; else -1. */
static int64_t returned_constant(const struct image *image, uint64_t address)
{
	uint8_t bytes[16];

	if (!cpu.returned_constant || !image_read(image, address, bytes, sizeof(bytes)))
		return -1;
	return cpu.returned_constant(&(struct code){ address, bytes, sizeof(bytes) });
}

static char *name_of_type(const struct jvm *jvm, uint64_t type)
{
	return type < jvm->operation_names->len ? g_strdup(jvm->operation_names->pdata[type])
						: NULL;
}

static char *respelt(const struct jvm *jvm, uint64_t address)
{
	g_autofree char *text = image_read_text(jvm->image, address, MAX_NAME);

	for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
		if (!g_strcmp0(text, spellings[i].prose))
			return g_strdup(spellings[i].name);
	return g_steal_pointer(&text);
}

char *operation_name(const struct jvm *jvm, enum hotspot_name kind, uint64_t value)
{
	switch (kind) {
	case HOTSPOT_NAME_OPERATION_TYPE:
		return name_of_type(jvm, value);
	case HOTSPOT_NAME_OPERATION_CODE:
		return name_of_type(jvm, (uint64_t)returned_constant(jvm->image, value));
	case HOTSPOT_NAME_OPERATION_TEXT:
		return respelt(jvm, value);
	case HOTSPOT_NAME_NO_OPERATION:
		return g_strdup("Cleanup");
	default:
		return NULL;
	}
}
