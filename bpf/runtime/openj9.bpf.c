/*
 * OpenJ9, by the functions with which its OMR collector reports to its own hooks. A thread runs
 * them only with VM access, and all but the concurrent ones with exclusive access, which orders
 * the use of the state.
 */
#include "abi/openj9.h"
#include "core/core.h"

#define DOMAIN 0
#define GC_CODE_DEFAULT 0
#define SITE_NAME(site) OPENJ9_NAME(OPENJ9_NAME_SITE, site)
#define CYCLE_NAME(cycle) OPENJ9_NAME(OPENJ9_NAME_CYCLE, cycle)

struct hit {
	struct target_slot *target;
	struct openj9_state *state;
	__u64 now_ns;
};

SEC("uprobe")
int openj9_pause(struct pt_regs *ctx)
{
	struct target_slot *target = uprobe_target(ctx);
	__u64 now_ns = bpf_ktime_get_ns();
	__u32 site = uprobe_argument(ctx);

	if (!target)
		return 0;
	if (site == OPENJ9_RELEASED)
		return pause_end(target, DOMAIN, now_ns);
	/* A request made during another thread's pause begins its own once it is granted. */
	if (!pause_find(target, DOMAIN))
		return pause_begin(target, DOMAIN, now_ns, SITE_NAME(OPENJ9_STOPPED), true);
	return site == OPENJ9_STOPPED ? pause_reached(target, DOMAIN, now_ns) : 0;
}

/* No function marks a change of status, so it is read wherever a probe fires in a cycle. */
static __always_inline int sample_status(const struct hit *hit)
{
	struct openj9_state *state = hit->state;
	__u64 from = *(volatile __u64 *)&state->status, to;

	if (!state->status_at || from == GCTRACE_STATUS_OFF)
		return 0;
	to = read_user_u64(state->status_at);
	if (to < GCTRACE_STATUS_OFF || to > GCTRACE_STATUS_FINAL_COLLECTION) {
		state->status_at = 0;
		return lose(hit->target, LOSS_BAD_VALUE);
	}
	/* Several threads may see one change. */
	if (to == from || !swap_if_equal(hit->target, &state->status, from, to))
		return 0;
	return status_change(hit->target, from, to, hit->now_ns);
}

/* The collector has just left "off". Another thread may have finished the initialisation since. */
static __always_inline int confirm_status(const struct hit *hit, __u64 collector)
{
	struct openj9_state *state = hit->state;
	__u64 address = collector + state->status_offset, status;

	if (!state->status_offset)
		return 0;
	status = read_user_u64(address);
	state->status_at = 0;
	if (status != GCTRACE_STATUS_INIT_RUNNING && status != GCTRACE_STATUS_INIT_COMPLETE)
		return lose(hit->target, LOSS_BAD_VALUE);
	status_change(hit->target, GCTRACE_STATUS_OFF, GCTRACE_STATUS_INIT_RUNNING, hit->now_ns);
	state->status = GCTRACE_STATUS_INIT_RUNNING;
	state->status_at = address;
	return 0;
}

/* Opens a collection in the place of `*id`. One that is still there has missed its end. */
static __always_inline struct open_collection *open_as(const struct hit *hit, __u64 *id, __u32 kind,
						       __u64 start_ns)
{
	struct open_collection *collection = collection_find(hit->target, DOMAIN, *id);

	if (collection) {
		lose(hit->target, LOSS_UNBALANCED);
		collection_discard(hit->target, collection);
	}
	*id = ++hit->state->last_id;
	collection_begin(hit->target, DOMAIN, *id, start_ns);
	collection = collection_find(hit->target, DOMAIN, *id);
	if (collection) {
		collection->event.kind = kind;
		collection->event.concurrent = kind == GCTRACE_KIND_CONCURRENT;
	}
	return collection;
}

static __always_inline int end_cycle(const struct hit *hit, __u64 outcome)
{
	struct openj9_state *state = hit->state;
	struct open_collection *cycle = collection_find(hit->target, DOMAIN, state->cycle_id);

	if (!cycle) /* it was kicked off before the attach */
		cycle = open_as(hit, &state->cycle_id, GCTRACE_KIND_CONCURRENT, 0);
	if (cycle) {
		cycle->event.cause = outcome;
		if (pause_find(hit->target, DOMAIN))
			pause_works_for(hit->target, DOMAIN, state->cycle_id);
		collection_end(hit->target, cycle, hit->now_ns);
	}
	state->cycle_id = 0;
	return 0;
}

/* Only the end of a concurrent cycle asks for a default collection with nothing to allocate. */
static __always_inline int note_cause(struct openj9_state *state, __u64 allocation, __u32 gc_code)
{
	if (state->percolation)
		state->cause = state->percolation;
	else if (gc_code == GC_CODE_DEFAULT && !allocation)
		state->cause = CYCLE_NAME(OPENJ9_CYCLE_FINAL_COLLECTION);
	else
		state->cause = OPENJ9_NAME(OPENJ9_NAME_GC_CODE, gc_code);
	state->percolation = 0;
	return 0;
}

static __always_inline int start_collection(const struct hit *hit, __u32 site)
{
	struct open_pause *pause = pause_find(hit->target, DOMAIN);
	struct openj9_state *state = hit->state;
	bool global = site == OPENJ9_GLOBAL_START;
	struct open_collection *collection;

	if (global && state->cause == CYCLE_NAME(OPENJ9_CYCLE_FINAL_COLLECTION))
		end_cycle(hit, CYCLE_NAME(OPENJ9_CYCLE_COMPLETED));
	else if (global && state->cycle_id)
		end_cycle(hit, CYCLE_NAME(OPENJ9_CYCLE_HALTED));

	collection = open_as(hit, &state->collection_id,
			     global ? GCTRACE_KIND_GLOBAL : GCTRACE_KIND_SCAVENGE, hit->now_ns);
	if (collection)
		collection->event.cause = state->cause;
	state->cause = 0;
	state->percolation = 0; /* one that was refused */
	if (!pause)
		return 0;
	if (pause->event.operation != SITE_NAME(OPENJ9_GLOBAL_START))
		pause->event.operation = SITE_NAME(site);
	return pause_works_for(hit->target, DOMAIN, state->collection_id);
}

/* A collection that started before the attach is left out, as its pause is. */
static __always_inline int within_collection(const struct hit *hit, __u32 site)
{
	struct open_collection *collection =
		collection_find(hit->target, DOMAIN, hit->state->collection_id);

	if (!collection)
		return 0;
	if (site == OPENJ9_PHASE_END)
		return phase_end(hit->target, collection, hit->now_ns);
	if (site != OPENJ9_COLLECTION_END)
		return phase_begin(hit->target, collection, SITE_NAME(site), false, hit->now_ns);
	hit->state->collection_id = 0;
	return collection_end(hit->target, collection, hit->now_ns);
}

SEC("uprobe")
int openj9_collector(struct pt_regs *ctx)
{
	struct hit hit = { uprobe_target(ctx), NULL, bpf_ktime_get_ns() };
	__u32 site = uprobe_argument(ctx);
	__u64 self = PT_REGS_PARM1(ctx), third = PT_REGS_PARM3(ctx);
	__u64 fourth = PT_REGS_PARM4(ctx), fifth = PT_REGS_PARM5(ctx);

	if (!hit.target)
		return 0;
	hit.state = ADAPTER_STATE(hit.target, struct openj9_state);
	if (site == OPENJ9_KICKOFF) {
		open_as(&hit, &hit.state->cycle_id, GCTRACE_KIND_CONCURRENT, hit.now_ns);
		return confirm_status(&hit, self);
	}
	sample_status(&hit);
	switch (site) {
	case OPENJ9_CONCURRENT_WORK:
		return 0;
	case OPENJ9_COLLECT:
		return note_cause(hit.state, fourth, fifth);
	case OPENJ9_PERCOLATE:
		hit.state->percolation = OPENJ9_NAME(OPENJ9_NAME_PERCOLATE_REASON, fifth);
		return 0;
	case OPENJ9_ABORT:
		return end_cycle(&hit, OPENJ9_NAME(OPENJ9_NAME_ABORT_REASON, third));
	case OPENJ9_SCAVENGE_START:
	case OPENJ9_GLOBAL_START:
		return start_collection(&hit, site);
	default:
		return within_collection(&hit, site);
	}
}
