/* The names of the causes of collections: from the JVM's own code, or else from a table. */
#include "arch/cpu.h"
#include "runtime/hotspot/gc.h"

#define MAX_NAME 256
#define PROLOGUE_BYTES 40
#define CASE_BYTES 8

static const unsigned int cause_versions[] = { 8, 11, 17, 21, 25, 26, 27 };

/* For a build whose own code cannot be read: each cause's number in those versions, or -1. */
static const struct {
	const char *name;
	int numbers[G_N_ELEMENTS(cause_versions)];
} causes[] = {
	{ "System.gc()", { 0, 0, 0, 0, 0, 0, 0 } },
	{ "JvmtiEnv ForceGarbageCollection", { 4, 4, 4, 4, 4, 4, 4 } },
	{ "GCLocker Initiated GC", { 5, 5, 5, 5, -1, -1, -1 } },
	{ "Heap Inspection Initiated GC", { 6, 6, 6, 6, 5, 5, 5 } },
	{ "Heap Dump Initiated GC", { 7, 7, 7, 7, 6, 6, 6 } },
	{ "WhiteBox Initiated Young GC", { 8, 8, 8, 8, 7, 7, 7 } },
	{ "WhiteBox Initiated Concurrent Mark", { 9, 9, 9, -1, -1, -1, -1 } },
	{ "No GC", { 12, 11, 13, 11, 10, 10, 10 } },
	{ "Allocation Failure", { 14, 13, 15, 13, 12, 11, 11 } },
	{ "Tenured Generation Full", { 15, 14, 16, -1, -1, -1, -1 } },
	{ "Metadata GC Threshold", { 16, 15, 17, 16, 15, 14, 14 } },
	{ "CMS Generation Full", { 17, 17, -1, -1, -1, -1, -1 } },
	{ "CMS Initial Mark", { 18, 18, -1, -1, -1, -1, -1 } },
	{ "CMS Final Remark", { 19, 19, -1, -1, -1, -1, -1 } },
	{ "CMS Concurrent Mark", { 20, 20, -1, -1, -1, -1, -1 } },
	{ "Old Generation Expanded On Last Scavenge", { 21, 21, 19, -1, -1, -1, -1 } },
	{ "Old Generation Too Full To Scavenge", { 22, 22, 20, -1, -1, -1, -1 } },
	{ "Ergonomics", { 23, 23, 21, 18, -1, -1, -1 } },
	{ "G1 Evacuation Pause", { 24, 24, 22, 19, 17, 16, 16 } },
	{ "G1 Humongous Allocation", { 25, 25, 24, 21, 19, 18, 18 } },
	{ "Last ditch collection", { 26, -1, -1, -1, -1, -1, -1 } },
	{ "WhiteBox Initiated Full GC", { -1, 10, 10, 9, 8, 8, 8 } },
	{ "Metadata GC Clear Soft References", { -1, 16, 18, 17, 16, 15, 15 } },
	{ "Diagnostic Command", { -1, 26, 27, 23, 21, 20, 20 } },
	{ "Timer", { -1, 27, 32, 28, 27, 26, 26 } },
	{ "Warmup", { -1, 28, 33, 29, 28, 27, 27 } },
	{ "Allocation Rate", { -1, 29, 34, 30, 29, 28, 28 } },
	{ "Allocation Stall", { -1, 30, 35, 31, 30, 29, 29 } },
	{ "Proactive", { -1, 31, 36, 32, 31, 30, 30 } },
	{ "WhiteBox Initiated Run to Breakpoint", { -1, -1, 11, 10, 9, 9, 9 } },
	{ "Full GC for -Xshare:dump", { -1, -1, 12, -1, -1, -1, -1 } },
	{ "G1 Compaction Pause", { -1, -1, 23, 20, 18, 17, 17 } },
	{ "G1 Periodic Collection", { -1, -1, 25, 22, 20, 19, 19 } },
	{ "G1 Preventive Collection", { -1, -1, 26, -1, -1, -1, -1 } },
	{ "Stopping VM", { -1, -1, 28, 24, 22, 21, 21 } },
	{ "Allocation Failure During Evacuation", { -1, -1, 29, 25, 23, 22, 22 } },
	{ "Concurrent GC", { -1, -1, 30, 26, 25, 24, 24 } },
	{ "Upgrade To Full GC", { -1, -1, 31, 27, 26, 25, 25 } },
	{ "High Usage", { -1, -1, 37, 33, 32, 31, 31 } },
	{ "CodeCache GC Threshold", { -1, -1, -1, 14, 13, 12, 12 } },
	{ "CodeCache GC Aggressive", { -1, -1, -1, 15, 14, 13, 13 } },
	{ "Humongous Allocation Failure", { -1, -1, -1, -1, -1, 23, 23 } },
};

static char *cause_from_table(unsigned int jdk, uint64_t cause)
{
	for (size_t column = 0; column < G_N_ELEMENTS(cause_versions); column++)
		for (size_t i = 0; cause_versions[column] == jdk && i < G_N_ELEMENTS(causes); i++)
			if (causes[i].numbers[column] == (int64_t)cause)
				return g_strdup(causes[i].name);
	return NULL;
}

/*
 * GCCause::to_string compares its argument with the last cause, and then jumps through a table of
 * 32-bit offsets to an instruction that loads the name.
 */
static char *cause_from_code(const struct image *image, uint64_t function, uint64_t cause)
{
	uint8_t bytes[PROLOGUE_BYTES];
	uint64_t last_cause;
	int32_t offset;

	if (!cpu.jump_table || !image_read(image, function, bytes, sizeof(bytes)))
		return NULL;

	uint64_t table =
		cpu.jump_table(&(struct code){ function, bytes, sizeof(bytes) }, &last_cause);

	if (!table || cause > last_cause ||
	    !image_read(image, table + cause * sizeof(offset), &offset, sizeof(offset)) ||
	    !image_read(image, table + (uint64_t)offset, bytes, CASE_BYTES))
		return NULL;

	uint64_t name =
		cpu.loaded_address(&(struct code){ table + (uint64_t)offset, bytes, CASE_BYTES });

	return name ? image_read_text(image, name, MAX_NAME) : NULL;
}

void gc_find_cause_names(struct jvm *jvm, const struct symbols *symbols)
{
	uint64_t function = symbols_address(symbols, "_ZN7GCCause9to_stringENS_5CauseE");
	g_autofree char *first = function ? cause_from_code(jvm->image, function, 0) : NULL;

	jvm->cause_names_at = g_strcmp0(first, causes[0].name) == 0 ? function : 0;
}

uint32_t gc_humongous_cause(const struct jvm *jvm)
{
	for (uint32_t cause = 0; cause < MAX_CAUSES; cause++) {
		g_autofree char *name = gc_cause_name(jvm, cause);

		if (!g_strcmp0(name, "G1 Humongous Allocation"))
			return cause;
	}
	return 0;
}

uint64_t gc_requested_causes(const struct jvm *jvm)
{
	static const char *const requested[] = {
		"System.gc()",
		"Diagnostic Command",
		"Heap Dump Initiated GC",
		"Heap Inspection Initiated GC",
		"GCLocker Initiated GC",
		"JvmtiEnv ForceGarbageCollection",
		NULL,
	};
	uint64_t bits = 0;

	for (uint32_t cause = 0; cause < MAX_CAUSES; cause++) {
		g_autofree char *name = gc_cause_name(jvm, cause);

		if (name && g_strv_contains(requested, name))
			bits |= 1ULL << cause;
	}
	return bits;
}

char *gc_cause_name(const struct jvm *jvm, uint64_t cause)
{
	return jvm->cause_names_at ? cause_from_code(jvm->image, jvm->cause_names_at, cause)
				   : cause_from_table(jvm->jdk, cause);
}
