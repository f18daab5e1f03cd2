/*
 * Go's stops of the world, the GC cycles that two of them bracket, and the mark assists in those.
 *
 * A function's entry runs again after its stack has grown, and its goroutine may be on another
 * thread by then. So nothing is keyed by thread, and all that is counted is counted in functions
 * that run on the system stack, which never grows.
 */
#include "abi/go.h"
#include "core/core.h"

#define ASSIST_TIME_AFTER_MARKED 40
/* Ten hours. */
#define MAX_SANE_NS (1ULL << 45)
/* Go's heap lies within 48 bits of address. */
#define MAX_SANE_BYTES (1ULL << 48)

static __always_inline bool is_for_gc(__u64 reason)
{
	return reason == GO_SWEEP_TERMINATION || reason == GO_MARK_TERMINATION;
}

static __always_inline int on_stop(struct target_slot *target, const struct go_state *state,
				   __u8 reason, __u64 now_ns)
{
	if (!state->passes_reason || !reason || reason > GO_LAST_REASON)
		reason = GO_OTHER_REASON;
	return pause_begin(target, 0, now_ns, reason, is_for_gc(reason));
}

static __always_inline void add_phase(struct target_slot *target,
				      struct open_collection *collection, enum go_name name,
				      __u64 from_ns, __u64 to_ns)
{
	struct phase phase = { .name = name,
			       .start_ns = from_ns,
			       .duration_ns = to_ns - from_ns,
			       .concurrent = name == GO_CONCURRENT_MARK };

	if (from_ns)
		phase_add(target, collection, &phase);
}

/*
 * Go marks all that is allocated during a cycle, garbage or not, which may be several times the
 * live set. It counts allocation by whole spans, so in a tiny heap that can exceed what was marked.
 */
static __always_inline void set_live(struct open_collection *collection,
				     const struct go_cycle_sizes *sizes)
{
	__u64 allocated_bytes =
		sizes->at_mark_end > sizes->at_start ? sizes->at_mark_end - sizes->at_start : 0;

	if (allocated_bytes < sizes->marked)
		collection_set(collection, FIGURE_LIVE_BYTES, sizes->marked - allocated_bytes);
}

/*
 * At the end of a cycle the runtime has all three of its sizes, even if it began before the attach.
 * The pacer has a copy of the last, which shows that the variables are where they are taken to be.
 */
static __always_inline int set_heap(struct target_slot *target, const struct go_heap *heap,
				    struct open_collection *collection)
{
	struct go_cycle_sizes sizes;
	__u64 marked_bytes, limit_bytes;

	if (!heap->sizes_at)
		return 0;
	if (!READ_USER(&sizes, heap->sizes_at) || !READ_USER(&marked_bytes, heap->marked_at))
		return lose(target, LOSS_BAD_POINTER);
	if (sizes.marked != marked_bytes ||
	    (sizes.at_start | sizes.at_mark_end | sizes.marked) >= MAX_SANE_BYTES)
		return lose(target, LOSS_BAD_VALUE);
	collection_set(collection, FIGURE_HEAP_BEFORE, sizes.at_start);
	collection_set(collection, FIGURE_HEAP_AFTER, sizes.marked);
	set_live(collection, &sizes);
	limit_bytes = heap->limit_at ? read_user_u64(heap->limit_at) : 0;
	if (limit_bytes && limit_bytes < GO_NO_LIMIT)
		collection_set(collection, FIGURE_HEAP_MAX_BYTES, limit_bytes);
	return 0;
}

/* A mark termination that finds more to mark lets the cycle go on. */
static __always_inline int follow_cycle(struct target_slot *target, struct go_state *state,
					const struct open_pause *pause, __u64 now_ns)
{
	bool begins = pause->event.operation == GO_SWEEP_TERMINATION;
	struct open_collection *collection = collection_find(target, 0, state->gc_id);

	if (begins && collection) {
		lose(target, LOSS_UNBALANCED);
		collection_discard(target, collection);
	}
	if (begins || !collection) {
		collection_begin(target, 0, ++state->gc_id, begins ? pause->begin_ns : 0);
		collection = collection_find(target, 0, state->gc_id);
		state->marking_since_ns = begins ? now_ns : 0;
	}
	if (!collection)
		return 0;
	collection->event.kind = GCTRACE_KIND_CONCURRENT;
	collection->event.concurrent = true;
	pause_works_for(target, 0, state->gc_id);
	if (begins)
		add_phase(target, collection, GO_SWEEP_TERMINATION, pause->begin_ns, now_ns);
	if (!state->cycle_ends)
		return 0;
	add_phase(target, collection, GO_CONCURRENT_MARK, state->marking_since_ns, pause->begin_ns);
	add_phase(target, collection, GO_MARK_TERMINATION, pause->begin_ns, now_ns);
	set_heap(target, &state->heap, collection);
	return collection_end(target, collection, now_ns);
}

static __always_inline int on_start(struct target_slot *target, struct go_state *state,
				    const struct open_pause *pause, __u64 stopping_ns, __u64 now_ns)
{
	if (state->passes_times && !pause->reached_ns && stopping_ns <= now_ns - pause->begin_ns)
		pause_reached(target, 0, pause->begin_ns + stopping_ns);
	if (state->collections && pause->event.gc)
		follow_cycle(target, state, pause, now_ns);
	state->cycle_ends = false;
	return pause_end(target, 0, now_ns);
}

SEC("uprobe")
int go_world(struct pt_regs *ctx)
{
	struct target_slot *target = uprobe_target(ctx);
	__u64 now_ns = bpf_ktime_get_ns();
	__u32 probe = uprobe_argument(ctx);
	struct open_pause *pause;
	struct go_state *state;

	if (!target)
		return 0;
	state = ADAPTER_STATE(target, struct go_state);
	if (probe == GO_STOP)
		return on_stop(target, state, GO_PARM1(ctx), now_ns);
	pause = pause_find(target, 0);
	if (!pause)
		return 0;
	if (probe == GO_START)
		return on_start(target, state, pause, GO_PARM4(ctx) - GO_PARM3(ctx), now_ns);
	if (probe == GO_CYCLE_ENDS) {
		state->cycle_ends = true;
		probe = GO_MARK_TERMINATION;
	} else if (!pause->reached_ns) {
		pause_reached(target, 0, now_ns);
	}
	/* A heap dump reads the statistics too. */
	if (pause->event.operation == GO_OTHER_REASON) {
		pause->event.operation = probe;
		pause->event.gc = is_for_gc(probe);
	}
	return 0;
}

/*
 * Go times its own assists, which are too many to probe. resetLive(controller, bytes marked) runs
 * once at the end of each cycle, when the controller has their total. It also still has the bytes
 * that the call before was given, which shows that its fields are where they are taken to be.
 */
SEC("uprobe")
int go_assists(struct pt_regs *ctx)
{
	struct target_slot *target = uprobe_target(ctx);
	__u64 marked_at, marked_bytes, assist_ns, expected_bytes;
	struct go_state *state;

	if (!target)
		return 0;
	state = ADAPTER_STATE(target, struct go_state);
	marked_at = GO_PARM1(ctx) + state->marked_offset;
	expected_bytes = state->marked_bytes;
	state->marked_bytes = GO_PARM2(ctx);
	if (!READ_USER(&marked_bytes, marked_at) ||
	    !READ_USER(&assist_ns, marked_at + ASSIST_TIME_AFTER_MARKED))
		return lose(target, LOSS_BAD_POINTER);
	if ((expected_bytes && marked_bytes != expected_bytes) || assist_ns > MAX_SANE_NS)
		return lose(target, LOSS_BAD_VALUE);
	if (!assist_ns)
		return 0;
	return stall_report_lower_bound(target, GO_MARK_ASSIST,
					state->marking_since_ns ?: target->live_since_ns,
					assist_ns);
}
