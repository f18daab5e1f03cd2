/*
 * Ruby's collector. A mark is a pause, with any sweeping that is done inside it. Each later step
 * of a lazy sweep is a pause of its own, for the same collection.
 */
#include "abi/ruby.h"
#include "core/core.h"

#define MODE_MASK 3 /* of the flags; 0 between collections */
#define MAJOR_MASK 0xff
#define FIRST_CAUSE_BIT 8

/* The members of the collector's `profile`, up to the one that GC.count returns. */
struct profile {
	__u32 run;
	__u32 latest_gc_info;
	__u64 records[5];
	__u64 minor_count;
	__u64 major_count;
	__u64 others[5];
	__u64 count;
};

/* 0 if it cannot be found. It never moves. */
static __always_inline __u64 objspace_of(struct ruby_state *state)
{
	__u64 at = state->way.root;

	if (state->objspace || !at)
		return state->objspace;
	for (__u32 i = 0; i < RUBY_MAX_LOADS && i < state->way.load_count; i++)
		at = read_user_u64(at + state->way.offsets[i]);
	state->objspace = at;
	return at;
}

static __always_inline bool collector_is_idle(struct ruby_state *state)
{
	__u64 objspace = objspace_of(state);
	__u8 flags;

	return objspace && READ_USER(&flags, objspace + state->way.flags_offset) &&
	       !(flags & MODE_MASK);
}

static __always_inline void describe(struct open_collection *collection,
				     const struct profile *profile)
{
	/* A collection is counted as minor or major soon after it is counted at all. */
	if (!profile->count || profile->count - profile->minor_count - profile->major_count > 1)
		return;
	collection->event.kind =
		profile->latest_gc_info & MAJOR_MASK ? GCTRACE_KIND_MAJOR : GCTRACE_KIND_MINOR;
	for (int name = RUBY_NAME_END - 1; name >= RUBY_BY_NEWOBJ; name--)
		if (profile->latest_gc_info >> (FIRST_CAUSE_BIT + name - RUBY_BY_NEWOBJ) & 1)
			collection->event.cause = name;
}

/* The size of so many slots, or 0 if that is more than the heap's pages can hold. */
static __always_inline __u64 size_of_slots(struct target_slot *target, __u64 slots)
{
	const struct ruby_state *state = ADAPTER_STATE(target, struct ruby_state);
	__u64 pages = read_user_u64(state->objspace + state->heap.pages_offset);

	if (!slots || slots > pages * state->heap.slots_per_page)
		return lose(target, LOSS_BAD_VALUE);
	return slots * state->heap.slot_bytes;
}

/* The slots in use, as GC.stat works out heap_live_slots. */
static __always_inline int set_heap_before(struct target_slot *target,
					   const struct ruby_state *state,
					   struct open_collection *collection)
{
	__u64 allocated, freed, awaiting_finalizer, bytes;

	if (!READ_USER(&allocated, state->objspace + state->heap.allocated_offset) ||
	    !READ_USER(&freed, state->objspace + state->heap.freed_offset) ||
	    !READ_USER(&awaiting_finalizer, state->objspace + state->heap.final_offset))
		return lose(target, LOSS_BAD_POINTER);
	bytes = size_of_slots(target, allocated - freed - awaiting_finalizer);
	if (bytes)
		collection_set(collection, FIGURE_HEAP_BEFORE, bytes);
	return 0;
}

/* The marked slots. Those in use would include all that was allocated during a lazy sweep. */
static __always_inline void set_heap_after(struct target_slot *target,
					   const struct ruby_state *state,
					   struct open_collection *collection)
{
	__u64 marked_slots = read_user_u64(state->objspace + state->heap.marked_offset);
	__u64 bytes = size_of_slots(target, marked_slots);

	if (!bytes)
		return;
	collection_set(collection, FIGURE_HEAP_AFTER, bytes);
	if (collection->event.kind == GCTRACE_KIND_MAJOR)
		collection_set(collection, FIGURE_LIVE_BYTES, bytes);
}

int ruby_open(struct target_slot *target, __u64 start_ns);

__noinline int ruby_open(struct target_slot *target, __u64 start_ns)
{
	struct open_collection *collection;
	struct profile profile = {};
	struct ruby_state *state;
	__u64 objspace;

	if (!target)
		return 0;
	state = ADAPTER_STATE(target, struct ruby_state);
	objspace = objspace_of(state);
	if (objspace)
		(void)READ_USER(&profile, objspace + state->way.count_offset -
						  offsetof(struct profile, count));
	state->gc_id = profile.count ? profile.count : state->gc_id + 1;
	state->pause_count = 0;
	state->mark = state->sweep = (struct ruby_steps){ .start_ns = UNKNOWN_NS };
	collection_begin(target, 0, state->gc_id, start_ns);
	collection = collection_find(target, 0, state->gc_id);
	if (!collection)
		return 0;
	describe(collection, &profile);
	/* One that began before the attach has freed some of its objects already. */
	if (state->heap.slot_bytes && start_ns)
		set_heap_before(target, state, collection);
	return 0;
}

int ruby_close(struct target_slot *target);

/* Ends the open collection as of the probe before. Its phases are the sums of their steps. */
__noinline int ruby_close(struct target_slot *target)
{
	struct open_collection *collection;
	struct ruby_state *state;
	struct phase phase = {};

	if (!target)
		return 0;
	state = ADAPTER_STATE(target, struct ruby_state);
	collection = collection_find(target, 0, state->gc_id);
	if (!collection)
		return 0;
	collection->event.concurrent = state->pause_count > 1 || collection->event.partial;
	if (!collection->event.partial) {
		phase = (struct phase){ .name = RUBY_MARK,
					.start_ns = state->mark.start_ns,
					.duration_ns = state->mark.sum_ns };
		phase_add(target, collection, &phase);
		phase = (struct phase){ .name = RUBY_SWEEP,
					.start_ns = state->sweep.start_ns,
					.duration_ns = state->sweep.sum_ns };
		phase_add(target, collection, &phase);
	}
	if (state->heap.slot_bytes)
		set_heap_after(target, state, collection);
	return collection_end(target, collection, state->since_ns);
}

static __always_inline int begin(struct target_slot *target, struct ruby_state *state,
				 enum ruby_name name, __u64 now_ns)
{
	pause_begin(target, 0, now_ns, name, true);
	if (!state->collections)
		return 0;
	/* Every collection sweeps, so until then a mark is a further step of the same one. */
	if (name == RUBY_MARK && (!state->gc_id || state->sweep.sum_ns)) {
		ruby_close(target);
		ruby_open(target, now_ns);
	} else if (!state->gc_id) {
		ruby_open(target, 0);
	}
	state->pause_count++;
	return pause_works_for(target, 0, state->gc_id);
}

/* A start and a sum say when a phase ran only if it ran in one piece. */
static __always_inline void add_step(struct ruby_steps *steps, __u64 from_ns, __u64 to_ns)
{
	steps->start_ns = steps->sum_ns ? UNKNOWN_NS : from_ns;
	steps->sum_ns += to_ns - from_ns;
}

SEC("usdt")
int ruby_gc(struct pt_regs *ctx)
{
	__u64 cookie = bpf_usdt_cookie(ctx), now_ns = bpf_ktime_get_ns();
	struct target_slot *target = target_hit(cookie);
	__u32 probe = cookie >> 32;
	struct ruby_state *state;

	if (!target)
		return 0;
	state = ADAPTER_STATE(target, struct ruby_state);
	if (probe == RUBY_MARK_BEGIN || (probe == RUBY_SWEEP_BEGIN && !state->marking))
		begin(target, state, probe == RUBY_MARK_BEGIN ? RUBY_MARK : RUBY_SWEEP, now_ns);
	else if (probe == RUBY_SWEEP_END)
		add_step(&state->sweep, state->since_ns, now_ns);
	else if (state->marking)
		add_step(&state->mark, state->since_ns, now_ns);
	state->since_ns = now_ns;
	if (probe == RUBY_MARK_BEGIN || probe == RUBY_MARK_END)
		state->marking = probe == RUBY_MARK_BEGIN;
	if (state->marking || probe == RUBY_SWEEP_BEGIN)
		return 0;
	if (state->collections && collector_is_idle(state))
		ruby_close(target);
	return pause_end(target, 0, now_ns);
}
