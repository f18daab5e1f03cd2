/*
 * The phases of a collection. The JVM's timer keeps them with its own clock readings, so they are
 * read once, at the end. G1's young phases are in another table: see g1_phases.bpf.c.
 */
#include "runtime/hotspot/gc_parts.h"

#define ENTRY_BYTES 56
#define MAX_SANE_PHASES 4096
#define MAX_SANE_LEVEL 16

/* A GCPhase from its name on. Each time is followed by a second reading, of the TSC. */
struct timer_entry {
	__u64 name;
	__u32 level;
	__u64 start[2];
	__u64 end[2];
};

struct walk {
	struct target_slot *target;
	struct open_collection *collection;
	__u64 entries;
	__u64 shift_ns;
	__u32 name_kind;
	__u32 parent_levels;
	bool in_pause;
	bool concurrent;     /* the latest top-level phase */
	bool two_concurrent; /* and the one before it */
	bool relocating;     /* the latest pause came after two such */
	bool any_concurrent;
	bool senseless;
};

/*
 * ZGC's timer does not say which generation a phase is of. Of the young pauses, only the one that
 * starts relocation comes after several concurrent phases. Old marking follows that relocation
 * directly. It has the name of young marking, but not always the same copy of that string.
 */
static __always_inline void enter_top_level(struct walk *walk, bool concurrent)
{
	if (!concurrent)
		walk->relocating = walk->two_concurrent;
	walk->two_concurrent = walk->concurrent && concurrent;
	if (walk->name_kind == GC_NAME_YOUNG_PHASE && walk->relocating && walk->two_concurrent)
		walk->name_kind = GC_NAME_OLD_PHASE;
	walk->concurrent = concurrent;
	walk->any_concurrent |= concurrent;
}

static long add_entry(__u64 index, struct walk *walk)
{
	struct target_slot *target = refind(walk->target);
	__u64 name_offset, address;
	struct timer_entry entry;
	struct phase phase = {};
	__u32 concurrent = 0;

	if (!target)
		return 1;
	name_offset = gc_of(target)->offsets.phase_name;
	address = walk->entries + index * ENTRY_BYTES + name_offset;
	if (!READ_USER(&entry, address))
		return lose(target, LOSS_BAD_POINTER) + 1;
	if (entry.level > MAX_SANE_LEVEL) {
		walk->senseless = true;
		return 1;
	}
	if (!entry.level) {
		if (walk->in_pause)
			return 0;
		/* JDK 8 has a vtable in place of the type, and times only pauses. */
		if (!name_offset && !READ_USER(&concurrent, address + sizeof(entry)))
			return lose(target, LOSS_BAD_POINTER) + 1;
		enter_top_level(walk, concurrent);
	}
	phase.duration_ns = entry.end[0] - entry.start[0];
	if (phase.duration_ns > MAX_SANE_NS) /* an aborted cycle never ended it */
		return 0;
	phase.name = HOTSPOT_NAME(walk->name_kind, entry.name);
	phase.start_ns = entry.start[0] + walk->shift_ns;
	phase.level = entry.level - walk->in_pause + walk->parent_levels;
	phase.concurrent = walk->concurrent;
	phase_add(target, refind(walk->collection), &phase);
	return 0;
}
LONG_LOOP(add_entry)

static __always_inline __u32 name_kind_of(__u32 kind)
{
	if (kind == GCTRACE_KIND_MINOR)
		return GC_NAME_MINOR_PHASE;
	return kind == GCTRACE_KIND_MAJOR ? GC_NAME_YOUNG_PHASE : GC_NAME_PHASE;
}

int gc_phases_read(struct target_slot *target, struct open_collection *collection,
		   struct timer_reading *reading)
{
	LOOP_CONTEXT(struct walk, walk);
	struct hotspot_gc *gc;
	__u32 count;
	__u64 array;

	if (!target || !collection || !reading)
		return 0;
	gc = gc_of(target);
	if (gc->broken[GC_PART_PHASES])
		return 0;
	if (!walk)
		return lose(target, LOSS_MAP_FULL);
	walk->target = target;
	walk->collection = collection;
	walk->shift_ns = reading->shift_ns;
	walk->name_kind = name_kind_of(collection->event.kind);
	walk->in_pause = reading->style < TRACER_CYCLE;
	walk->parent_levels = reading->parent_levels;

	array = read_user_u64(reading->partitions);
	if (!READ_USER(&count, array) || !READ_USER(&walk->entries, array + gc->array_data_offset))
		return lose(target, LOSS_BAD_POINTER);
	if (count > MAX_SANE_PHASES)
		return gc_part_disable(target, GC_PART_PHASES);
	long_loop(count, MAX_SANE_PHASES, add_entry, walk);
	if (walk->senseless) {
		gc_part_disable(target, GC_PART_PHASES);
		collection->event.phase_count = 0;
	}
	return walk->any_concurrent;
}
