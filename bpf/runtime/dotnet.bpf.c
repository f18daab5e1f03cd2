/*
 * .NET's suspensions, as pauses, and its collections.
 *
 * A blocking collection lies within one pause. A background collection begins in a pause, which may
 * also hold a young collection, has a second for its final marking, and ends outside any. Further
 * young collections may run meanwhile. Each has the collector's settings to itself until it ends,
 * and then they are the background collection's again.
 */
#include "abi/dotnet.h"
#include "core/core.h"

/* The runtime reserves less than this for its heap. */
#define MAX_SANE_BYTES (1ULL << 48)
/* A restart that comes this long after the runtime's own end of a pause is reported. */
#define LATE_RESTART_NS 1000000
/* The runtime starts its clock less than this before the first probe, unless it is held up. */
#define LATE_PROBE_NS 50000

/* 0 if it cannot be read. */
static __always_inline __u32 read_user_u32(__u64 address)
{
	__u32 value;

	return READ_USER(&value, address) ? value : 0;
}

static __always_inline bool read_settings(struct target_slot *target,
					  const struct dotnet_state *state,
					  struct dotnet_settings *settings)
{
	if (!READ_USER(settings, state->variables.settings_at))
		return lose(target, LOSS_BAD_POINTER);
	return dotnet_settings_are_sane(settings) || lose(target, LOSS_BAD_VALUE);
}

/* DOTNET_SUSPEND_REASON_COUNT if it is not known. */
static __always_inline __u32 suspend_reason(const struct dotnet_state *state)
{
	__u32 reason;

	if (!state->variables.suspend_reason_at ||
	    !READ_USER(&reason, state->variables.suspend_reason_at) ||
	    reason > DOTNET_SUSPEND_REASON_COUNT)
		return DOTNET_SUSPEND_REASON_COUNT;
	return reason;
}

/* 0 under workstation GC. */
static __always_inline __u32 heap_count(const struct dotnet_state *state)
{
	return state->variables.heap_count_at ? read_user_u32(state->variables.heap_count_at) : 0;
}

static __always_inline bool is_in_background(const struct dotnet_state *state)
{
	return read_user_u32(state->variables.settings_at +
			     offsetof(struct dotnet_settings, concurrent));
}

/* ---- Collections ---- */

/* Under workstation GC, the thread that needs a collection runs it, or starts it. */
static __always_inline void name_thread_behind(struct collection_event *event, __u32 reason)
{
	switch (reason) {
	case DOTNET_ALLOC_LARGE:
	case DOTNET_OUT_OF_SPACE_LOH:
		event->trigger_is_humongous = true;
		__attribute__((fallthrough));
	case DOTNET_ALLOC_SMALL:
	case DOTNET_OUT_OF_SPACE_SOH:
		bpf_get_current_comm(event->trigger_thread, THREAD_NAME_SIZE);
		break;
	case DOTNET_INDUCED:
	case DOTNET_INDUCED_NOT_FORCED:
	case DOTNET_INDUCED_COMPACTING:
	case DOTNET_INDUCED_AGGRESSIVE:
		bpf_get_current_comm(event->requester, THREAD_NAME_SIZE);
		break;
	default:
		break;
	}
}

/* Finds the one that `settings` describe, or opens it. `start_ns` is 0 if its start was missed. */
static __always_inline struct open_collection *collection_of(struct target_slot *target,
							     const struct dotnet_state *state,
							     const struct dotnet_settings *settings,
							     __u64 start_ns)
{
	struct open_collection *collection;

	collection_begin(target, 0, settings->index, start_ns);
	collection = collection_find(target, 0, settings->index);
	if (!collection)
		return NULL;
	collection->event.kind = settings->concurrent		       ? GCTRACE_KIND_CONCURRENT
				 : settings->generation == DOTNET_GEN2 ? GCTRACE_KIND_FULL
								       : GCTRACE_KIND_YOUNG;
	collection->event.concurrent = settings->concurrent;
	collection->event.cause = DOTNET_REASONS + settings->reason;
	collection_set(collection, FIGURE_GENERATION, settings->generation);
	if (start_ns && !state->variables.heap_count_at)
		name_thread_behind(&collection->event, settings->reason);
	return collection;
}

/* Leaves the runtime's account of the collection in `state->info`. */
static __always_inline bool read_info(struct dotnet_state *state,
				      const struct dotnet_settings *settings)
{
	const struct dotnet_variables *variables = &state->variables;
	__u64 address = settings->generation == DOTNET_GEN2 ? variables->full_info_at
							    : variables->young_info_at;

	if (settings->concurrent) {
		address = variables->background_infos_at;
		if (read_user_u64(address) != settings->index)
			address += sizeof(state->info);
	}
	return READ_USER(&state->info, address);
}

/* The runtime sums the heap's size up by itself. After a background collection it has grown. */
static __always_inline bool info_is_sane(const struct dotnet_gc_info *info,
					 const struct dotnet_settings *settings)
{
	__u64 heap_bytes = 0, all = 0;

	for (__u32 i = 0; i < DOTNET_GENERATION_COUNT; i++) {
		heap_bytes += info->generations[i].size_after;
		all |= info->generations[i].size_before | info->generations[i].size_after;
	}
	return info->index == settings->index && info->generation == settings->generation &&
	       info->concurrent == settings->concurrent && all < MAX_SANE_BYTES &&
	       (info->concurrent || heap_bytes == info->heap_bytes);
}

/* The runtime can find a few bytes more free in an empty generation than that has. */
static __always_inline __u64 in_use(__u64 size_bytes, __u64 free_bytes)
{
	return size_bytes > free_bytes ? size_bytes - free_bytes : 0;
}

/* What was allocated during a background collection is in gen0, unless it has proved alive. */
static __always_inline __u64 live_bytes(const struct dotnet_gc_info *info, __u64 heap_after)
{
	const struct dotnet_generation_sizes *gen0 = &info->generations[DOTNET_GEN0];

	return heap_after - (info->concurrent ? in_use(gen0->size_after, gen0->free_after) : 0);
}

static __always_inline void add_to_pool(struct open_collection *collection, enum gctrace_pool pool,
					const struct dotnet_generation_sizes *sizes)
{
	struct pool_use *use = &collection->event.pools.of[pool];
	__u64 before = in_use(sizes->size_before, sizes->free_before);
	__u64 after = in_use(sizes->size_after, sizes->free_after);

	*use = (struct pool_use){ use->before + before, use->after + after, NO_MAXIMUM };
	collection->event.pools.known |= 1ULL << pool;
	collection_set(collection, FIGURE_HEAP_BEFORE,
		       collection_get(collection, FIGURE_HEAP_BEFORE) + before);
	collection_set(collection, FIGURE_HEAP_AFTER,
		       collection_get(collection, FIGURE_HEAP_AFTER) + after);
}

/* Not inlined, so that its stack does not add to that of pause_end(). */
static __noinline int set_sizes(struct target_slot *target, struct dotnet_state *state,
				const struct dotnet_settings *settings,
				struct open_collection *collection)
{
	const struct dotnet_generation_sizes *generations = state->info.generations;
	__u64 limit_bytes = read_user_u64(state->variables.limit_at);
	__u32 heaps = heap_count(state);

	if (!read_info(state, settings))
		return lose(target, LOSS_BAD_POINTER);
	if (!info_is_sane(&state->info, settings) || heaps > DOTNET_MAX_HEAPS)
		return lose(target, LOSS_BAD_VALUE);
	add_to_pool(collection, GCTRACE_POOL_YOUNG, &generations[DOTNET_GEN0]);
	add_to_pool(collection, GCTRACE_POOL_YOUNG, &generations[DOTNET_GEN1]);
	add_to_pool(collection, GCTRACE_POOL_OLD, &generations[DOTNET_GEN2]);
	add_to_pool(collection, GCTRACE_POOL_OLD, &generations[DOTNET_PINNED_OBJECTS]);
	add_to_pool(collection, GCTRACE_POOL_HUMONGOUS, &generations[DOTNET_LARGE_OBJECTS]);
	if (settings->generation == DOTNET_GEN2)
		collection_set(
			collection, FIGURE_LIVE_BYTES,
			live_bytes(&state->info, collection_get(collection, FIGURE_HEAP_AFTER)));
	if (limit_bytes)
		collection_set(collection, FIGURE_HEAP_MAX_BYTES, limit_bytes);
	if (heaps)
		collection_set(collection, FIGURE_HEAP_COUNT, heaps);
	return 0;
}

/* ---- Pauses ---- */

static __always_inline int on_suspend(struct target_slot *target, struct dotnet_state *state,
				      __u64 now_ns)
{
	struct dotnet_pause_begin *begin = &state->begin;
	__u64 name;

	begin->was_seen = true;
	begin->in_background = is_in_background(state);
	begin->heap_count = heap_count(state);
	begin->paused_us = read_user_u64(state->variables.paused_us_at);
	if (begin->in_background)
		begin->young_index = read_user_u64(state->variables.young_info_at);
	bpf_get_current_comm(begin->thread, sizeof(begin->thread));
	state->work_since_ns = now_ns;
	name = dotnet_open_pause_name(suspend_reason(state), begin->in_background);
	pause_begin(target, 0, now_ns, name, name == DOTNET_GC_PAUSE);
	/* One of server GC's threads begins the pause, and then works beside the others. */
	return begin->heap_count > 1 && name == DOTNET_GC_PAUSE ? pause_polls_workers(target, 0)
								: 0;
}

/* The pause that a later probe belongs to. If no begin has been seen, it came before the attach. */
static __always_inline struct open_pause *pause_in_progress(struct target_slot *target,
							    const struct dotnet_state *state)
{
	struct open_pause *pause = pause_find(target, 0);

	if (pause || target->main_pause_ended_ns)
		return pause;
	pause_resume(target, 0, target->earlier_begin_ns ?: target->live_since_ns - 1);
	pause = pause_find(target, 0);
	if (pause) {
		pause->event.operation =
			dotnet_open_pause_name(suspend_reason(state), is_in_background(state));
		pause->event.gc = pause->event.operation == DOTNET_GC_PAUSE;
	}
	return pause;
}

static __always_inline __u64 name_of_other_pause(const struct dotnet_state *state)
{
	__u32 reason = suspend_reason(state);

	if (heap_count(state) != state->begin.heap_count)
		return DOTNET_HEAP_COUNT_CHANGE;
	return reason < DOTNET_SUSPEND_REASON_COUNT ? DOTNET_SUSPEND_REASONS + reason
						    : DOTNET_SUSPENSION;
}

static __always_inline __u64 name_of_gc_pause(const struct dotnet_state *state,
					      const struct dotnet_settings *settings)
{
	__u64 young_at = state->variables.young_info_at;
	__u8 generation;

	if (!settings->concurrent)
		return DOTNET_GENERATION_PAUSES + settings->generation;
	if (!state->begin.in_background)
		return DOTNET_BACKGROUND_START;
	if (read_user_u64(young_at) == state->begin.young_index)
		return DOTNET_BACKGROUND_FINAL_MARK;
	if (READ_USER(&generation, young_at + offsetof(struct dotnet_gc_info, generation)) &&
	    generation < DOTNET_GEN2)
		return DOTNET_GENERATION_PAUSES + generation;
	return DOTNET_GC_PAUSE;
}

static __always_inline int describe_gc_pause(struct target_slot *target,
					     const struct dotnet_state *state,
					     struct open_pause *pause)
{
	struct dotnet_settings settings;
	__u64 name;

	pause->event.operation = DOTNET_GC_PAUSE;
	if (!read_settings(target, state, &settings))
		return 0;
	name = pause->event.operation = name_of_gc_pause(state, &settings);
	if (!state->collections ||
	    (name != DOTNET_BACKGROUND_START && name != DOTNET_BACKGROUND_FINAL_MARK))
		return 0;
	collection_of(target, state, &settings,
		      name == DOTNET_BACKGROUND_START ? pause->begin_ns : 0);
	return pause_works_for(target, 0, settings.index);
}

/* A pause that the runtime has found longer than the probes began before the first of those. */
static __always_inline void move_begin_back(const struct target_slot *target,
					    struct open_pause *pause, __u64 own_ns, __u64 now_ns)
{
	__u64 earliest_ns = target->main_pause_ended_ns ?: target->live_since_ns;

	if (pause->begin_ns + own_ns >= now_ns + LATE_PROBE_NS)
		pause->begin_ns = own_ns < now_ns - earliest_ns ? now_ns - own_ns : earliest_ns;
}

/*
 * The runtime stops its clock before it restarts the threads. A pause ends there, so that both give
 * it the same length. What follows takes some microseconds, unless a GC thread is held up.
 */
static __always_inline __u64 end_of_gc_pause(const struct open_pause *pause, __u64 own_ns,
					     __u64 now_ns)
{
	__u64 end_ns = pause->begin_ns + own_ns;

	return end_ns > now_ns || end_ns < pause->reached_ns ? now_ns : end_ns;
}

/* The pause's last blocking collection has not been reported yet, and must not outlast it. */
static __always_inline void end_within(struct open_collection *collection, __u64 end_ns)
{
	struct event_header *header = collection ? &collection->event.header : NULL;

	if (header && header->start_ns < end_ns && end_ns - header->start_ns < header->duration_ns)
		header->duration_ns = end_ns - header->start_ns;
}

/* A pause is for GC if the runtime has added it to its own total, whatever it was asked for. */
static __always_inline int on_restart(struct target_slot *target, const struct dotnet_state *state,
				      struct open_pause *pause, __u64 now_ns)
{
	__u64 own_us = read_user_u64(state->variables.paused_us_at) - state->begin.paused_us;
	__u64 end_ns;

	if (!state->begin.was_seen)
		return pause_end(target, 0, now_ns);
	pause->event.gc = own_us != 0;
	if (!own_us) {
		pause->event.operation = name_of_other_pause(state);
		__builtin_memcpy(pause->event.requester, state->begin.thread, THREAD_NAME_SIZE);
		return pause_end(target, 0, now_ns);
	}
	move_begin_back(target, pause, own_us * 1000, now_ns);
	end_ns = end_of_gc_pause(pause, own_us * 1000, now_ns);
	if (pause->event.gc_count)
		end_within(collection_find(target, 0, state->ended_index), end_ns);
	describe_gc_pause(target, state, pause);
	if (now_ns - end_ns >= LATE_RESTART_NS)
		return pause_end_late(target, 0, end_ns, now_ns, DOTNET_LATE_RESTART);
	return pause_end(target, 0, end_ns);
}

static __always_inline int on_collection_end(struct target_slot *target, struct dotnet_state *state,
					     __u64 now_ns)
{
	struct open_collection *collection;
	struct dotnet_settings settings;

	/* Server GC also comes here when it starts a no-GC region without collecting. */
	if (!read_settings(target, state, &settings) || settings.index == state->ended_index)
		return 0;
	state->ended_index = settings.index;
	collection = collection_of(target, state, &settings,
				   settings.concurrent ? 0 : state->work_since_ns);
	if (!collection)
		return 0;
	set_sizes(target, state, &settings, collection);
	if (!settings.concurrent && pause_in_progress(target, state)) {
		pause_works_for(target, 0, settings.index);
		state->work_since_ns = now_ns;
	}
	return collection_end(target, collection, now_ns);
}

SEC("uprobe")
int BPF_KPROBE(dotnet_gc, __u64 heap __attribute__((unused)), __u8 in_progress)
{
	struct target_slot *target = uprobe_target(ctx);
	__u64 now_ns = bpf_ktime_get_ns();
	__u32 probe = uprobe_argument(ctx);
	struct dotnet_state *state;
	struct open_pause *pause;

	if (!target)
		return 0;
	state = ADAPTER_STATE(target, struct dotnet_state);
	if (probe == DOTNET_COLLECTION_END)
		return on_collection_end(target, state, now_ns);
	if (probe == DOTNET_IN_PROGRESS && in_progress)
		return on_suspend(target, state, now_ns);
	pause = pause_in_progress(target, state);
	if (!pause)
		return 0;
	if (probe == DOTNET_IN_PROGRESS)
		return on_restart(target, state, pause, now_ns);
	state->work_since_ns = now_ns;
	return pause_reached(target, 0, now_ns);
}
