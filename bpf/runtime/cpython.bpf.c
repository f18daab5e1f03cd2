/*
 * CPython's cycle collector. With the GIL, a collection is one pause, on the thread that set it
 * off. Without, it stops the world twice, and other threads run while it finalizes and frees.
 */
#include "abi/cpython.h"
#include "core/core.h"

#define UNKNOWN_COUNT (~0ULL)

/*
 * No probe names the interpreter. One of them collects only once at a time, so a collection that
 * overlaps another is a second interpreter's, and takes its thread for a domain.
 */
static __always_inline __u64 domain_of(const struct cpython_state *state, __u32 thread)
{
	return state->first_thread == thread ? 0 : thread;
}

static __always_inline __u64 name_of(__u64 generation)
{
	return generation < CPYTHON_GENERATIONS ? CPYTHON_NAME(generation) : 0;
}

static __always_inline enum gctrace_kind kind_of(__u64 name)
{
	if (!name)
		return 0;
	return name == CPYTHON_NAME(CPYTHON_GENERATIONS - 1) ? GCTRACE_KIND_FULL
							     : GCTRACE_KIND_YOUNG;
}

/* Opening a collection takes longer than many of these do, so one that is not sent has none. */
static __always_inline int count_collection(struct target_slot *target, __u64 name,
					    __u64 duration_ns, __u64 unreachable)
{
	enum gctrace_kind kind = kind_of(name);
	struct count_key key = { .table = COUNT_COLLECTIONS, .kind = kind, .label = name };

	count_add(target, &key, duration_ns);
	if (unreachable != UNKNOWN_COUNT) {
		atomic_add(&target->figures.values[FIGURE_OBJECTS_COLLECTED], unreachable);
		target->figures.known |= 1ULL << FIGURE_OBJECTS_COLLECTED;
	}
	return histogram_count(target, HISTOGRAM_COLLECTION, NAME(NAME_KIND, kind), duration_ns);
}

static __always_inline void describe(struct open_collection *collection, __u64 name,
				     __u64 unreachable)
{
	collection->event.kind = kind_of(name);
	collection->event.cause = name;
	if (name)
		collection_set(collection, FIGURE_GENERATION, name - CPYTHON_NAME(0));
	if (unreachable != UNKNOWN_COUNT)
		collection_set(collection, FIGURE_OBJECTS_COLLECTED, unreachable);
}

static __always_inline int add_collection(struct target_slot *target, __u64 domain, __u64 now_ns,
					  __u64 unreachable)
{
	struct cpython_state *state = ADAPTER_STATE(target, struct cpython_state);
	const struct open_pause *pause = pause_find(target, domain);
	struct open_collection *collection;
	__u64 gc_id, name;

	if (!pause)
		return 0;
	name = pause->event.operation;
	gc_id = fetch_and_add(target, &state->last_gc_id, 1) + 1;
	if (!event_wanted(target, now_ns - pause->begin_ns))
		return count_collection(target, name, now_ns - pause->begin_ns, unreachable);
	collection_begin(target, domain, gc_id, pause->begin_ns);
	collection = collection_find(target, domain, gc_id);
	if (!collection)
		return 0;
	describe(collection, name, unreachable);
	pause_works_for(target, domain, gc_id);
	return collection_end(target, collection, now_ns);
}

static __always_inline int begin_concurrent(struct target_slot *target, __u64 domain, __u64 name)
{
	struct cpython_state *state = ADAPTER_STATE(target, struct cpython_state);

	/* All interpreters' pauses are in domain 0, so one collection is followed at a time. */
	if (domain)
		return lose(target, LOSS_TOO_MANY);
	state->collecting = name;
	if (!state->collections)
		return 0;
	return collection_begin(target, 0, ++state->last_gc_id, bpf_ktime_get_ns());
}

static __always_inline int end_concurrent(struct target_slot *target, __u64 now_ns,
					  __u64 unreachable)
{
	const struct cpython_state *state = ADAPTER_STATE(target, struct cpython_state);
	struct open_collection *collection = collection_find(target, 0, state->last_gc_id);

	if (!collection)
		return 0;
	describe(collection, state->collecting, unreachable);
	collection->event.concurrent = true;
	return collection_end(target, collection, now_ns);
}

static __always_inline int on_start(struct target_slot *target, __u64 generation)
{
	struct cpython_state *state = ADAPTER_STATE(target, struct cpython_state);
	__u32 thread = bpf_get_current_pid_tgid();

	(void)swap_if_equal(target, &state->first_thread, 0, thread);
	if (state->stops_world)
		return begin_concurrent(target, domain_of(state, thread), name_of(generation));
	return pause_begin(target, domain_of(state, thread), bpf_ktime_get_ns(),
			   name_of(generation), true);
}

static __always_inline int on_done(struct target_slot *target, __u64 unreachable)
{
	struct cpython_state *state = ADAPTER_STATE(target, struct cpython_state);
	__u64 now_ns = bpf_ktime_get_ns();
	__u64 domain = domain_of(state, bpf_get_current_pid_tgid());

	if (!state->stops_world) {
		if (state->collections)
			add_collection(target, domain, now_ns, unreachable);
		pause_end(target, domain, now_ns);
	} else if (!domain) {
		end_concurrent(target, now_ns, unreachable);
	}
	if (!domain)
		state->first_thread = 0;
	return 0;
}

/* Which thread has its turn is certain only when that thread starts the world again. */
static __always_inline void name_stop(struct target_slot *target, struct open_pause *pause)
{
	const struct cpython_state *state = ADAPTER_STATE(target, struct cpython_state);

	if (!pause)
		return;
	pause->event.gc = !domain_of(state, bpf_get_current_pid_tgid());
	pause->event.operation = pause->event.gc ? state->collecting : CPYTHON_OTHER_STOP;
}

/* The entries of stop_the_world(), which may have to wait for its turn, and start_the_world(). */
SEC("uprobe")
int cpython_world(struct pt_regs *ctx)
{
	struct target_slot *target = uprobe_target(ctx);
	__u64 now_ns = bpf_ktime_get_ns();
	struct cpython_state *state;
	struct open_pause *pause;

	if (!target)
		return 0;
	state = ADAPTER_STATE(target, struct cpython_state);
	if (uprobe_argument(ctx) == CPYTHON_START) {
		if (fetch_and_add(target, &state->stoppers, 1))
			return 0;
		pause_begin(target, 0, now_ns, CPYTHON_OTHER_STOP, false);
		name_stop(target, pause_find(target, 0));
		return 0;
	}
	pause = pause_find(target, 0);
	if (!pause) /* it began before the attach */
		return 0;
	name_stop(target, pause);
	if (pause->event.gc && state->collections)
		pause_works_for(target, 0, state->last_gc_id);
	pause_end(target, 0, now_ns);
	if (fetch_and_add(target, &state->stoppers, -1) > 1)
		pause_begin(target, 0, now_ns, CPYTHON_OTHER_STOP, false);
	return 0;
}

SEC("usdt")
int cpython_usdt(struct pt_regs *ctx)
{
	__u64 cookie = bpf_usdt_cookie(ctx);
	struct target_slot *target = target_hit(cookie);

	if (!target)
		return 0;
	if (cookie >> 32 == CPYTHON_START)
		return on_start(target, usdt_value(ctx, 0));
	return on_done(target, usdt_value(ctx, 0));
}

DECLARE_GLOBAL(cpython_word_at, struct target_slot *target, __u64 address);

/* An enum cpython_probe. The word itself may be on a page that the target has never touched. */
__noinline GLOBAL(cpython_word_at, struct target_slot *target, __u64 address)
{
	const struct cpython_state *state;

	if (!target)
		return CPYTHON_PROBE_COUNT;
	state = ADAPTER_STATE(target, struct cpython_state);
	if (address == state->words_base)
		return CPYTHON_PROBE_COUNT;
	for (int copy = 0; copy < CPYTHON_MAX_WORD_COPIES; copy++)
		for (int word = 0; word < CPYTHON_PROBE_COUNT; word++)
			if (state->words_base + state->words[word][copy] == address)
				return word;
	return CPYTHON_PROBE_COUNT;
}

/* The collected and the uncollectable come as two numbers, or in a struct on the stack. */
static __always_inline __u64 unreachable_in(const struct cpython_state *state, __u64 first,
					    __u64 second)
{
	__u64 counts[2] = { first, second };

	if (first >> 32 &&
	    (state->collected_offset < 0 || !READ_USER(&counts, first + state->collected_offset)))
		return UNKNOWN_COUNT;
	return (counts[0] | counts[1]) >> 32 ? UNKNOWN_COUNT : counts[0] + counts[1];
}

/*
 * invoke_gc_callback(state, "start" or "stop", generation, ...) brackets a collection whether or
 * not there are callbacks. Some versions and some compilers leave the first argument out.
 */
SEC("uprobe")
int cpython_callback(struct pt_regs *ctx)
{
	struct target_slot *target = uprobe_target(ctx);
	__u64 arguments[] = { PT_REGS_PARM1(ctx), PT_REGS_PARM2(ctx), PT_REGS_PARM3(ctx),
			      PT_REGS_PARM4(ctx), PT_REGS_PARM5(ctx) };
	int word;

	if (!target)
		return 0;
	word = cpython_word_at(target, arguments[1]);
	if (word == CPYTHON_PROBE_COUNT) {
		word = cpython_word_at(target, arguments[0]);
		for (int i = 4; i > 0; i--)
			arguments[i] = arguments[i - 1];
	}
	if (word == CPYTHON_START)
		return on_start(target, (__u32)arguments[2]);
	if (word != CPYTHON_DONE)
		return lose(target, LOSS_BAD_VALUE);
	return on_done(target, unreachable_in(ADAPTER_STATE(target, struct cpython_state),
					      arguments[3], arguments[4]));
}
