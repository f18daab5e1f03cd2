/*
 * The phases of a young collection of G1. It times them in G1GCPhaseTimes, log or no log, and that
 * is read once as the collection ends. It has their lengths, and not when they began.
 */
#include "runtime/hotspot/gc_parts.h"

#define NS_PER_MS 1000000ULL
#define NS_PER_S 1000000000ULL
#define MAX_WORKERS 1024
#define MAX_MEMBERS 3
#define MAX_G1_ARRAYS 128 /* a JVM has about 50 */
/* A part and its whole are timed by different readings of the clock. */
#define SLACK_NS NS_PER_MS

/* BPF has no floating point. These are the bits of a double. */
#define FRACTION_BITS 52
#define DROPPED_BITS 21 /* of the fraction, so that the product fits */
#define EXPONENT_OF_INTEGERS 1075
#define MINUS_ONE 0xbff0000000000000ULL

/* 0 for a negative number. UNKNOWN_NS for what is no time, such as a pointer. */
static __always_inline __u64 to_ns(__u64 bits, __u64 ns_per_unit)
{
	__u64 exponent = bits >> FRACTION_BITS;
	__u64 fraction = (bits & ((1ULL << FRACTION_BITS) - 1)) | 1ULL << FRACTION_BITS;
	__u64 shift = EXPONENT_OF_INTEGERS - DROPPED_BITS - exponent;

	if ((__s64)bits <= 0)
		return 0;
	if (!exponent || (__s64)shift <= 0)
		return UNKNOWN_NS;
	if (shift >= 64)
		return 0;
	return ((fraction >> DROPPED_BITS) * ns_per_unit + (1ULL << (shift - 1))) >> shift;
}

LIVES_IN_ARRAY(struct g1_phases, targets)
LIVES_IN_ARRAY(struct g1_workers, targets)

struct array_search {
	struct g1_phases *phases;
	__u64 pointers;
	bool senseless;
};

struct found_array {
	struct g1_phases *phases;
	__u64 data_at;
	__u32 title;
};

static long match_row(__u64 index, struct found_array *found)
{
	struct g1_row *row;

	barrier_var(index);
	if (index >= MAX_G1_ROWS)
		return 1;
	row = &found->phases->rows[index];
	if (row->source == G1_FROM_WORKERS && row->title == found->title)
		row->data_at = found->data_at;
	return 0;
}

/* Global, so that the verifier goes through it once. Returns 0 if there is no such text. */
int g1_title_hash(__u64 address);

__noinline int g1_title_hash(__u64 address)
{
	char title[MAX_G1_TITLE] = {};
	__u32 hash = 0;

	bpf_probe_read_user_str(title, sizeof(title), (const void *)address);
	for (__u32 i = 0; i < MAX_G1_TITLE && !G1_TITLE_ENDS(title[i]); i++)
		hash = g1_title_step(hash, title[i]);
	return (int)hash;
}

/* A WorkerDataArray begins with the address of its values, and their number. */
static long match_array(__u64 index, struct array_search *search)
{
	__u64 array = read_user_u64(search->pointers + index * WORD_BYTES);
	struct found_array found = { .phases = refind(search->phases) };
	__u32 length = 0;

	if (!array || !found.phases)
		return 0;
	found.data_at = read_user_u64(array);
	found.title = g1_title_hash(read_user_u64(array + found.phases->title_offset));
	if (!found.title || !READ_USER(&length, array + WORD_BYTES) || length > MAX_WORKERS) {
		search->senseless = true;
		return 1;
	}
	found.phases->max_workers = length;
	short_loop(found.phases->row_count, MAX_G1_ROWS, match_row, &found);
	return 0;
}
LONG_LOOP(match_array)

DECLARE_GLOBAL(g1_arrays_find, struct target_slot *target, __u64 times);

/* The JVM makes the object in its first collection, which may be after the attach. */
__noinline GLOBAL(g1_arrays_find, struct target_slot *target, __u64 times)
{
	LOOP_CONTEXT(struct array_search, search);
	struct g1_phases *phases;

	if (!target || !search)
		return false;
	phases = &gc_of(target)->g1.phases;
	search->phases = phases;
	search->pointers = times + phases->arrays.offset;
	long_loop(phases->arrays.count, MAX_G1_ARRAYS, match_array, search);
	search->pointers = times + phases->weak_arrays.offset;
	long_loop(phases->weak_arrays.count, MAX_G1_ARRAYS, match_array, search);
	phases->times = times;
	return !search->senseless && phases->max_workers;
}

static long add_workers(__u64 index __attribute__((unused)), struct g1_workers **progress)
{
	struct g1_workers *workers = refind(*progress);
	__u64 count;

	if (!workers)
		return 1;
	count = workers->left;
	barrier_var(count);
	if (count > G1_WORKERS_IN_A_READ)
		count = G1_WORKERS_IN_A_READ;
	if (bpf_probe_read_user(workers->values, count * WORD_BYTES,
				(const void *)workers->next_at))
		workers->longest_ns = UNKNOWN_NS;
	workers->next_at += sizeof(workers->values);
	workers->left -= count;
	for (__u32 i = 0; i < G1_WORKERS_IN_A_READ && i < count; i++) {
		__u64 ns = to_ns(workers->values[i], NS_PER_S);

		workers->count += workers->values[i] != MINUS_ONE;
		workers->sum_ns += ns;
		if (ns > workers->longest_ns)
			workers->longest_ns = ns;
	}
	return 0;
}
LONG_LOOP(add_workers)

/* The progress through the rows. */
struct row_walk {
	__u64 pause_ns;
	__u64 limit_ns;	    /* of any phase */
	__u64 accounted_ns; /* by the top-level rows so far */
	__u32 workers;
	__u16 top; /* the index of the latest top-level row's phase */
	__u8 top_is_sum;
	__u8 skipped_level; /* rows below this level are parts of one that did not run */
	__u8 senseless;
};

static __always_inline __u64 members_ns(const struct g1_phases *phases, const struct g1_row *row)
{
	__u64 sum_ns = 0;

	for (__u32 i = 0; i < MAX_MEMBERS && i < row->members.count; i++) {
		__u64 ns =
			to_ns(read_user_u64(phases->times + row->members.offset + i * WORD_BYTES),
			      row->flags & G1_IN_SECONDS ? NS_PER_S : NS_PER_MS);

		if (ns == UNKNOWN_NS)
			return ns;
		sum_ns += ns;
	}
	return sum_ns;
}

/* Sets the phase's length and workers. Returns what it adds to a sum. */
static __always_inline __u64 measure(struct g1_phases *phases, const struct g1_row *row,
				     const struct row_walk *walk, struct phase *phase)
{
	struct g1_workers *workers = &phases->workers;

	if (row->source == G1_FROM_MEMBERS)
		phase->duration_ns = members_ns(phases, row);
	if (row->source == G1_FROM_REST && walk->pause_ns > walk->accounted_ns)
		phase->duration_ns = walk->pause_ns - walk->accounted_ns;
	if (row->source != G1_FROM_WORKERS || !row->data_at)
		return phase->duration_ns;

	LOOP_CONTEXT(struct g1_workers *, progress);

	if (!progress)
		return 0;
	*progress = workers;
	workers->next_at = row->data_at;
	workers->left = walk->workers;
	workers->longest_ns = workers->sum_ns = workers->count = 0;
	long_loop((walk->workers + G1_WORKERS_IN_A_READ - 1) / G1_WORKERS_IN_A_READ,
		  MAX_WORKERS / G1_WORKERS_IN_A_READ, add_workers, progress);
	phase->duration_ns = workers->longest_ns;
	phase->workers = workers->count;
	return workers->count ? workers->sum_ns / workers->count : 0;
}

int g1_row_add(struct target_slot *target, struct open_collection *collection,
	       struct row_walk *walk, __u64 index);

__noinline int g1_row_add(struct target_slot *target, struct open_collection *collection,
			  struct row_walk *walk, __u64 index)
{
	struct phase phase = { .start_ns = UNKNOWN_NS };
	struct g1_phases *phases;
	const struct g1_row *row;
	__u64 share_ns = 0, top;

	barrier_var(index);
	if (!target || !collection || !walk || index >= MAX_G1_ROWS)
		return 0;
	phases = &gc_of(target)->g1.phases;
	row = &phases->rows[index];
	if (row->level > walk->skipped_level)
		return 0;
	walk->skipped_level = row->level;
	if (!(row->flags & G1_IF_FAILED) || collection->event.failure)
		share_ns = measure(phases, row, walk, &phase);
	/*
	 * No tighter bound holds, as some of the JVM's times overlap. An array was found by its
	 * title, so the fault is then the JVM's: JDK 8 and 17 can get "GC Worker Other" wrong.
	 */
	if (phase.duration_ns > walk->limit_ns) {
		walk->senseless |= row->source != G1_FROM_WORKERS;
		return 0;
	}
	if (!phase.duration_ns && row->source < G1_FROM_PARTS)
		return 0;
	walk->skipped_level = MAX_PHASE_DEPTH;
	top = walk->top;
	barrier_var(top);
	if (!row->level) {
		walk->top = collection->event.phase_count;
		walk->top_is_sum = row->source == G1_FROM_PARTS;
		walk->accounted_ns += share_ns;
	} else if (walk->top_is_sum && row->flags & G1_ADDS_UP && top < MAX_PHASES) {
		collection->event.phases[top].duration_ns += share_ns;
		walk->accounted_ns += share_ns;
	}
	phase.name = HOTSPOT_NAME(GC_NAME_G1_ROW, row->number);
	phase.level = row->level;
	return phase_add(target, collection, &phase);
}

struct row_range {
	struct target_slot *target;
	struct open_collection *collection;
	__u64 first;
	struct row_walk walk;
};

static long add_row(__u64 index, struct row_range *range)
{
	g1_row_add(refind(range->target), refind(range->collection), &range->walk,
		   range->first + index);
	return 0;
}
LONG_LOOP(add_row)

int g1_phases_read(struct target_slot *target, struct open_collection *collection,
		   struct timer_reading *reading)
{
	LOOP_CONTEXT(struct row_range, range);
	struct row_walk *walk;
	const struct g1_phases *phases;
	__u64 times;

	if (!target || !collection || !reading)
		return 0;
	if (!range)
		return lose(target, LOSS_MAP_FULL);
	range->target = target;
	range->collection = collection;
	walk = &range->walk;
	phases = &gc_of(target)->g1.phases;
	if (!phases->times_at || gc_of(target)->broken[GC_PART_YOUNG_PHASES])
		return gc_phases_read(target, collection, reading);
	times = read_user_u64(phases->times_at);
	if (!times || (times != phases->times && !g1_arrays_find(target, times)))
		return gc_part_disable(target, GC_PART_YOUNG_PHASES);
	walk->workers = phases->counts_workers ? (__u32)read_user_u64(times) : phases->max_workers;
	walk->pause_ns = phases->pause_offset
				 ? to_ns(read_user_u64(times + phases->pause_offset), NS_PER_MS)
				 : collection->event.header.duration_ns;
	/* JDK 17 starts the collection's timer only after it has waited for the root regions. */
	walk->limit_ns = collection->event.header.duration_ns + SLACK_NS;
	if (walk->pause_ns > walk->limit_ns)
		walk->limit_ns = walk->pause_ns;
	if (walk->workers > phases->max_workers || walk->pause_ns > MAX_SANE_NS)
		return gc_part_disable(target, GC_PART_YOUNG_PHASES);

	long_loop(phases->rows_before_timer, MAX_G1_ROWS, add_row, range);
	reading->parent_levels = 2;
	if (walk->skipped_level == MAX_PHASE_DEPTH)
		gc_phases_read(target, collection, reading);
	range->first = phases->rows_before_timer;
	long_loop(phases->row_count - phases->rows_before_timer, MAX_G1_ROWS, add_row, range);

	if (!walk->senseless)
		return 0;
	collection->event.phase_count = 0;
	return gc_part_disable(target, GC_PART_YOUNG_PHASES);
}
