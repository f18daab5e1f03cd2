/*
 * The lines that -Xlog:gc+phases=debug has for a young collection, and where in G1GCPhaseTimes each
 * JDK keeps their values. The offsets are from each release's debug information.
 */
#include "runtime/hotspot/g1.h"

#define PAUSE_OFFSET 16
#define WEAK_ARRAYS 10

static const struct layout {
	unsigned int jdk;
	unsigned int times_in_policy;
	struct g1_arrays arrays;
	struct g1_arrays weak_arrays;
	unsigned int title_offset;
} layouts[] = {
	{ 8, 1608, { 8, 27 }, { 0 }, 16 },
	{ 11, 256, { 24, 30 }, { 0 }, 16 },
	{ 17, 280, { 24, 40 }, { 848, WEAK_ARRAYS }, 24 },
	{ 21, 256, { 24, 45 }, { 784, WEAK_ARRAYS }, 24 },
	{ 25, 256, { 24, 45 }, { 800, WEAK_ARRAYS }, 24 },
	{ 26, 256, { 24, 43 }, { 776, WEAK_ARRAYS }, 24 },
	{ 27, 256, { 24, 44 }, { 776, WEAK_ARRAYS }, 24 },
};

/* Besides enum g1_row_flags. */
enum {
	HAS_TIMER_PARTS = 1 << 6,
	IF_DEDUPLICATING = 1 << 7, /* JDK 8 otherwise never sets it */
};

struct line {
	const char *name;
	enum g1_source source;
	uint8_t level;
	uint8_t flags;
	uint8_t members;
	/* For each of the layouts: 0 if it has no such line, else the first member's offset. */
	uint16_t in[G_N_ELEMENTS(layouts)];
};

/* clang-format off */
#define SUM(name, ...) { name, G1_FROM_PARTS, 0, 0, 0, { __VA_ARGS__ } }
#define MEMBERS(count, level, name, flags, ...) \
	{ name, G1_FROM_MEMBERS, level, flags, count, { __VA_ARGS__ } }
#define TIME(...) MEMBERS(1, __VA_ARGS__)
#define WORKERS(level, name, ...) { name, G1_FROM_WORKERS, level, 0, 0, { __VA_ARGS__ } }
#define ADDS G1_ADDS_UP
#define ALL 1, 1, 1, 1, 1, 1, 1
#define TO_11 1, 1
#define FROM_11 0, 1, 1, 1, 1, 1, 1
#define ON_17 0, 0, 1
#define FROM_17 0, 0, 1, 1, 1, 1, 1
#define FROM_21 0, 0, 0, 1, 1, 1, 1

/* "GC Worker Total" is left out, as the sum of the lines before it. */
static const struct line lines[] = {
	TIME(0, "Root Region Scan Waiting", 0,			0, 0, 0, 488),

	SUM("Pre Evacuate Collection Set",			FROM_11),
	TIME(1, "Root Region Scan Waiting", ADDS,		0, 448, 464),
	TIME(1, "Prepare Concurrent Start", ADDS,		0, 0, 0, 0, 592, 568, 568),
	WORKERS(2, "Reset Marking State",			0, 0, 0, 0, 1, 1, 1),
	WORKERS(2, "Note Start Of Mark",			0, 0, 0, 0, 1, 1, 1),
	{ "Reset Marking State", G1_FROM_WORKERS, 1, ADDS, 0,	{ 0, 0, 0, 1 } },
	{ "Note Start Of Mark", G1_FROM_WORKERS, 1, ADDS, 0,	{ 0, 0, 0, 1 } },
	TIME(1, "Prepare TLABs", 0,				0, 376),
	TIME(1, "Prepare TLABs", ADDS,				0, 0, 400),
	TIME(1, "Concatenate Dirty Card Logs", ADDS,		0, 0, 416),
	TIME(1, "Pre Evacuate Prepare", ADDS,			0, 0, 0, 440, 448, 432, 440),
	WORKERS(2, "JT Retire TLABs And Flush Logs",		0, 0, 0, 1, 1),
	WORKERS(2, "Non-JT Flush Logs",				0, 0, 0, 1, 1),
	WORKERS(2, "JavaThread Retire TLABs",			0, 0, 0, 0, 0, 1, 1),
	MEMBERS(2, 1, "Choose Collection Set", ADDS,		0, 472, 496, 512, 520, 496, 496),
	TIME(1, "Humongous Register", ADDS,			0, 544),
	TIME(1, "Region Register", ADDS,			0, 0, 552, 560, 568, 544, 544),
	TIME(1, "Prepare Heap Roots", ADDS,			0, 0, 480, 504, 512, 488, 488),
	TIME(1, "Clear Claimed Marks", ADDS,			0, 464, 488),

	TIME(0, "Merge Heap Roots", 0,				0, 0, 368, 408, 408, 392, 400),
	TIME(1, "Prepare Merge Heap Roots", 0,			0, 0, 384, 424, 432, 416, 424),
	WORKERS(1, "Eager Reclaim",				ON_17),
	WORKERS(1, "Remembered Sets",				FROM_17),
	WORKERS(2, "Eager Reclaim",				FROM_21),
	WORKERS(1, "Hot Card Cache",				ON_17),
	TIME(1, "Distribute Log Buffers", 0,			0, 0, 0, 0, 424),
	WORKERS(1, "Log Buffers",				0, 0, 1, 1, 1),
	TIME(1, "Merge Refinement Table", 0,			0, 0, 0, 0, 0, 400, 408),
	WORKERS(2, "Sweep",					0, 0, 0, 0, 0, 1, 1),

	/* JDK 8 logs it as "Parallel Time". */
	TIME(0, "Evacuate Collection Set", 0,			256, 328, 344, 384, 384, 368, 376),
	WORKERS(1, "Ext Root Scanning",				ALL),
	/* Only the trace level has this line, but nothing else shows the string table there. */
	WORKERS(2, "StringTable Roots",				TO_11),
	WORKERS(1, "Update RS",					TO_11),
	WORKERS(1, "Scan RS",					TO_11),
	WORKERS(1, "Code Root Scanning",			TO_11),
	WORKERS(1, "AOT Root Scanning",				0, 1),
	WORKERS(1, "Scan Heap Roots",				FROM_17),
	WORKERS(1, "Code Root Scan",				FROM_17),
	WORKERS(1, "Object Copy",				ALL),
	WORKERS(1, "Termination",				ALL),
	WORKERS(1, "GC Worker Other",				ALL),

	TIME(0, "Merge Optional Heap Roots", 0,			0, 0, 376, 416, 416, 408, 416),
	TIME(1, "Prepare Optional Merge Heap Roots", 0,		0, 0, 392, 432, 440, 424, 432),
	WORKERS(1, "Optional Remembered Sets",			FROM_17),
	TIME(0, "Evacuate Optional Collection Set", 0,		0, 0, 352, 392, 392, 376, 384),
	WORKERS(1, "Optional Scan Heap Roots",			FROM_17),
	WORKERS(1, "Optional Object Copy",			FROM_17),
	WORKERS(1, "Optional Code Root Scan",			FROM_17),
	WORKERS(1, "Optional Termination",			FROM_17),

	/* JDK 8 has no such line, and logs some of its parts under "Other". */
	SUM("Post Evacuate Collection Set",			ALL),
	TIME(1, "Code Root Fixup", ADDS,			264),
	TIME(1, "Code Root Purge", ADDS,			272),
	TIME(1, "Clear CT", ADDS,				312),
	TIME(1, "Code Roots Fixup", ADDS,			0, 336, 360),
	TIME(1, "Clear Card Table", ADDS,			0, 400),
	TIME(1, "NMethod List Cleanup", ADDS,			0, 0, 0, 400, 400, 384, 392),
	TIME(1, "Ref Proc", ADDS | HAS_TIMER_PARTS,		320),
	TIME(1, "Ref Enq", ADDS,				328),
	TIME(1, "Reference Processing", ADDS | HAS_TIMER_PARTS,	0, 416, 448, 472, 480, 464, 472),
	TIME(1, "Weak Processing", ADDS,			0, 432),
	TIME(1, "Weak Processing", ADDS | G1_IN_SECONDS,	0, 0, 840, 776, 792, 768, 768),
	WORKERS(2, "VM Weak",					FROM_17),
	WORKERS(2, "ObjectSynchronizer Weak",			FROM_17),
	WORKERS(2, "JVMTI Tag Weak OopStorage",			FROM_17),
	WORKERS(2, "StringTable Weak",				FROM_17),
	WORKERS(2, "ResolvedMethodTable Weak",			FROM_17),
	WORKERS(2, "JNI Weak",					FROM_17),
	WORKERS(2, "StringDedup Table Weak",			FROM_17),
	WORKERS(2, "StringDedup Requests0 Weak",		FROM_17),
	WORKERS(2, "StringDedup Requests1 Weak",		FROM_17),
	WORKERS(2, "Weak JFR Old Object Samples",		FROM_17),
	TIME(1, "String Dedup Fixup", ADDS | IF_DEDUPLICATING,	304, 368),
	WORKERS(2, "Queue Fixup",				1),
	WORKERS(2, "Table Fixup",				1),
	WORKERS(1, "Queue Fixup",				0, 1),
	WORKERS(1, "Table Fixup",				0, 1),
	MEMBERS(3, 1, "Evacuation Failure", ADDS | G1_IF_FAILED, 280),
	MEMBERS(2, 1, "Evacuation Failure", ADDS,		0, 352),
	TIME(1, "Merge Per-Thread State", ADDS,			0, 504),
	TIME(1, "Code Roots Purge", ADDS,			0, 344),
	TIME(1, "Redirty Cards", ADDS,				368, 488),
	TIME(1, "DerivedPointerTable Update", 0,		0, 392),
	TIME(1, "Free Collection Set", ADDS,			0, 520),
	TIME(1, "Humongous Reclaim", ADDS,			392, 536),
	MEMBERS(2, 1, "Free CSet", ADDS,			376),
	TIME(1, "Post Evacuate Cleanup 1", ADDS,		0, 0, 424, 448, 456, 440, 448),
	WORKERS(2, "Merge Per-Thread State",			0, 0, 1, 1, 1, 1),
	WORKERS(2, "Flush Per-Thread State",			0, 0, 0, 0, 0, 0, 1),
	WORKERS(2, "Update Code Roots",				0, 0, 0, 0, 0, 0, 1),
	WORKERS(2, "Clear Logged Cards",			0, 0, 1, 1, 1),
	WORKERS(2, "Clear Pending Cards",			0, 0, 0, 0, 0, 1, 1),
	WORKERS(2, "Recalculate Used Memory",			FROM_17),
	WORKERS(2, "Remove Self Forwards",			ON_17),
	WORKERS(2, "Restore Retained Regions",			0, 0, 0, 1),
	WORKERS(2, "Restore Evacuation Failed Regions",		0, 0, 0, 0, 1, 1, 1),
	WORKERS(3, "Remove Self Forwards",			FROM_21),
	TIME(1, "Post Evacuate Cleanup 2", ADDS,		0, 0, 432, 456, 464, 448, 456),
	WORKERS(2, "Restore Preserved Marks",			0, 0, 1, 1),
	WORKERS(2, "Clear Retained Region Bitmaps",		0, 0, 0, 1),
	WORKERS(2, "Process Evacuation Failed Regions",		0, 0, 0, 0, 1, 1, 1),
	WORKERS(2, "Reset Hot Card Cache",			ON_17),
	WORKERS(2, "Purge Code Roots",				ON_17),
	WORKERS(2, "Update Derived Pointers",			FROM_17),
	WORKERS(2, "Eagerly Reclaim Humongous Objects",		FROM_17),
	WORKERS(2, "Sample CSet Candidates",			FROM_21),
	WORKERS(2, "Redirty Logged Cards",			0, 0, 1, 1, 1),
	WORKERS(2, "Resize TLABs",				FROM_21),
	WORKERS(2, "Free Collection Set",			FROM_17),
	TIME(1, "Rebuild Free List", ADDS,			0, 0, 536, 544, 552, 528, 528),
	TIME(1, "Start New Collection Set", 0,			0, 512),
	TIME(1, "Start New Collection Set", ADDS,		0, 0, 520),
	TIME(1, "Prepare For Mutator", ADDS,			0, 0, 0, 528, 536, 512, 512),
	TIME(1, "Resize TLABs", 0,				0, 384, 408),
	TIME(1, "Expand Heap After Collection", ADDS,		0, 408, 440, 464, 472),
	TIME(1, "Resize Heap After Collection", ADDS,		0, 0, 0, 0, 0, 456, 464),

	{ "Other", G1_FROM_REST, 0, 0, 0,			{ ALL } },
	/* From JDK 25 on the log has this line first, but counts it in "Other". */
	TIME(1, "Root Region Scan Waiting", 0,			344, 0, 0, 0, 496, 472),
	TIME(1, "Root Region Scan", 0,				0, 0, 0, 0, 0, 0, 480),
	MEMBERS(2, 1, "Choose CSet", 0,				352),
	TIME(1, "Humongous Register", 0,			400),
};
/* clang-format on */

static uint32_t title_hash(const char *title)
{
	uint32_t hash = 0;

	for (; !G1_TITLE_ENDS(*title); title++)
		hash = g1_title_step(hash, *title);
	return hash;
}

static void add_rows(const struct jvm *jvm, struct g1_phases *phases, size_t column)
{
	uint64_t deduplicates = 0;

	vmstructs_flag(jvm->structs, "UseStringDeduplication", &deduplicates);
	for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
		const struct line *line = &lines[i];
		struct g1_row row = { .number = (__u8)i,
				      .level = line->level,
				      .source = line->source,
				      .flags = line->flags };

		if (!line->in[column])
			continue;
		if (line->source == G1_FROM_WORKERS) {
			row.title = title_hash(line->name);
		} else if (deduplicates || !(line->flags & IF_DEDUPLICATING)) {
			row.members.offset = line->in[column];
			row.members.count = line->members;
		}
		g_assert(phases->row_count < MAX_G1_ROWS);
		phases->rows[phases->row_count++] = row;
		if (line->flags & HAS_TIMER_PARTS)
			phases->rows_before_timer = phases->row_count;
	}
}

bool g1_find_phases(const struct planning *planning)
{
	const struct jvm *jvm = planning->jvm;
	struct g1_phases *phases = &planning->state->gc.g1.phases;
	uint64_t policy = g1_policy(planning);
	size_t column = 0;

	while (column < G_N_ELEMENTS(layouts) && layouts[column].jdk != jvm->jdk)
		column++;
	if (!policy || column == G_N_ELEMENTS(layouts))
		return false;
	*phases = (struct g1_phases){
		.times_at = policy + layouts[column].times_in_policy,
		.arrays = layouts[column].arrays,
		.weak_arrays = layouts[column].weak_arrays,
		.title_offset = (__u16)layouts[column].title_offset,
		.pause_offset = jvm->jdk > 8 ? PAUSE_OFFSET : 0,
		.counts_workers = jvm->jdk == 8,
	};
	add_rows(jvm, phases, column);
	return true;
}

const char *g1_phase_name(uint64_t number)
{
	return number < G_N_ELEMENTS(lines) ? lines[number].name : NULL;
}
