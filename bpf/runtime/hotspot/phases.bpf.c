/*
 * The phases of a collection. The JVM's timer keeps them with its own clock readings, so they are
 * read once, at the end. Only G1's young phases are missing there, and are timed by probes.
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
	__u64 first_concurrent_name;
	__u32 name_kind;
	__u32 hidden_levels;
	bool in_pause;
	bool concurrent; /* the latest top-level phase */
	bool any_concurrent;
};

/*
 * ZGC's timer does not say which generation a phase is of. Young marking begins with a pause. Old
 * marking has the same name, and follows the young collection's concurrent relocation directly.
 */
static __always_inline void enter_top_level(struct walk *walk, __u64 name, bool concurrent)
{
	if (concurrent && !walk->any_concurrent)
		walk->first_concurrent_name = name;
	if (walk->name_kind == GC_NAME_YOUNG_PHASE && walk->concurrent &&
	    name == walk->first_concurrent_name)
		walk->name_kind = GC_NAME_OLD_PHASE;
	walk->concurrent = concurrent;
	walk->any_concurrent |= concurrent;
}

static long add_entry(__u64 index, struct walk *walk)
{
	__u64 name_offset = gc_of(walk->target)->offsets.phase_name;
	__u64 address = walk->entries + index * ENTRY_BYTES + name_offset;
	struct timer_entry entry;
	struct phase phase = {};
	__u32 concurrent = 0;

	if (!READ_USER(&entry, address))
		return lose(walk->target, LOSS_BAD_POINTER) + 1;
	if (entry.level > MAX_SANE_LEVEL) {
		gc_part_disable(walk->target, GC_PART_PHASES);
		walk->collection->event.phase_count = 0;
		return 1;
	}
	if (!entry.level) {
		if (walk->in_pause)
			return 0;
		/* JDK 8 has a vtable in place of the type, and times only pauses. */
		if (!name_offset && !READ_USER(&concurrent, address + sizeof(entry)))
			return lose(walk->target, LOSS_BAD_POINTER) + 1;
		enter_top_level(walk, entry.name, concurrent);
	}
	phase.duration_ns = entry.end[0] - entry.start[0];
	if (phase.duration_ns > MAX_SANE_NS) /* an aborted cycle never ended it */
		return 0;
	phase.name = HOTSPOT_NAME(walk->name_kind, entry.name);
	phase.start_ns = entry.start[0] + walk->shift_ns;
	phase.level = entry.level - walk->hidden_levels;
	phase.concurrent = walk->concurrent;
	phase_add(walk->target, walk->collection, &phase);
	return 0;
}

static long add_step(__u64 step, struct walk *walk)
{
	const struct hotspot_gc *gc = gc_of(walk->target);
	struct phase phase = { .name = HOTSPOT_NAME(GC_NAME_STEP, step) };

	barrier_var(step);
	if (step >= G1_STEP_COUNT || !gc->step_start_ns[step])
		return 0;
	/* "Other" is all that lies between the steps. It sorts last, as in the log. */
	phase.start_ns = step == G1_STEP_OTHER ? UNKNOWN_NS : gc->step_start_ns[step];
	phase.duration_ns = gc->step_ns[step];
	phase_add(walk->target, walk->collection, &phase);
	return 0;
}

/* What the timer has of a young collection is part of "Post Evacuate", so that is added last. */
static long add_other_then_steps(__u64 index, struct walk *walk)
{
	return add_step(index ? index : G1_STEP_OTHER, walk);
}

static __always_inline __u32 name_kind_of(__u32 kind)
{
	if (kind == GCTRACE_KIND_MINOR)
		return GC_NAME_MINOR_PHASE;
	return kind == GCTRACE_KIND_MAJOR ? GC_NAME_YOUNG_PHASE : GC_NAME_PHASE;
}

int gc_phases_read(struct target_slot *target, struct open_collection *collection,
		   struct timer_reading *reading)
{
	struct walk walk = { .target = target, .collection = collection };
	struct hotspot_gc *gc;
	__u32 count;
	__u64 array;

	if (!target || !collection || !reading)
		return 0;
	gc = gc_of(target);
	if (gc->broken[GC_PART_PHASES])
		return 0;
	walk.shift_ns = reading->shift_ns;
	walk.name_kind = name_kind_of(collection->event.kind);
	walk.in_pause = reading->style < TRACER_CYCLE;
	walk.hidden_levels = walk.in_pause;
	if (reading->style == TRACER_G1_YOUNG && gc->has_g1_steps) {
		if (collection->event.partial || gc->step != G1_STEP_OTHER)
			return 0;
		walk.hidden_levels = 0;
		bpf_loop(G1_STEP_OTHER, add_other_then_steps, &walk, 0);
	}

	array = read_user_u64(reading->partitions);
	if (!READ_USER(&count, array) || !READ_USER(&walk.entries, array + gc->array_data_offset))
		return lose(target, LOSS_BAD_POINTER);
	if (count > MAX_SANE_PHASES)
		return gc_part_disable(target, GC_PART_PHASES);
	bpf_loop(count, add_entry, &walk, 0);
	return walk.any_concurrent;
}

static __always_inline __u64 step_entered(const struct hotspot_gc *gc, struct pt_regs *ctx)
{
	__u32 argument = uprobe_argument(ctx);

	if (argument == G1_STEP_MERGE) /* merge_heap_roots(bool initial_evacuation) */
		return (__u8)PT_REGS_PARM2(ctx) ? G1_STEP_MERGE : G1_STEP_MERGE_OPTIONAL;
	if (argument != G1_STEP_AFTER_MERGE)
		return argument;
	return gc->step == G1_STEP_MERGE || gc->step == G1_STEP_MERGE_OPTIONAL ? gc->step + 1
									       : G1_STEP_NONE;
}

/* Each step lasts until the next begins. The optional ones may repeat, and are summed. */
SEC("uprobe")
int hotspot_g1_step(struct pt_regs *ctx)
{
	struct target_slot *target = gc_target(ctx, GC_PART_PHASES);
	struct open_collection *collection = target ? gc_in_pause(target) : NULL;
	__u64 now_ns = bpf_ktime_get_ns(), next, present;
	struct hotspot_gc *gc;

	if (!collection)
		return 0;
	gc = gc_of(target);
	next = step_entered(gc, ctx);
	present = gc->step;
	if (next == G1_STEP_NONE)
		return 0;
	if (present == G1_STEP_NONE) {
		__builtin_memset(gc->step_start_ns, 0, sizeof(gc->step_start_ns));
		__builtin_memset(gc->step_ns, 0, sizeof(gc->step_ns));
		gc->step_since_ns = collection->event.header.start_ns;
		present = G1_STEP_OTHER;
	}
	barrier_var(next);
	barrier_var(present);
	if (next >= G1_STEP_COUNT || present >= G1_STEP_COUNT)
		return 0;
	gc->step_ns[present] += now_ns - gc->step_since_ns;
	if (!gc->step_start_ns[next])
		gc->step_start_ns[next] = now_ns;
	gc->step = next;
	gc->step_since_ns = now_ns;
	return 0;
}
