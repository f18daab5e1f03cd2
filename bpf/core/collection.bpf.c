#include "core/collection.h"

static const struct open_collection empty_collection;

GLOBAL(collection_begin, struct target_slot *target, __u64 domain, __u64 gc_id, __u64 start_ns)
{
	struct collection_key key = { .domain = domain, .gc_id = gc_id };
	struct open_collection *collection;

	if (!target)
		return 0;
	key.target = target->id;
	/* Collections that never end leave room for the pauses. */
	collection = entry_within_quota(&open_collections, &key, &empty_collection,
					&target->open_used, target->open_quota / 2);
	if (!collection)
		return lose(target, LOSS_MAP_FULL);
	if (collection->event.header.type)
		return 0;
	collection->event.header.type = EVENT_COLLECTION;
	collection->event.header.start_ns = start_ns;
	collection->event.domain = domain;
	collection->event.gc_id = gc_id;
	collection->event.partial = start_ns < target->live_since_ns;
	return 0;
}

int collection_discard(struct target_slot *target, struct open_collection *collection)
{
	struct collection_key key = {};

	if (!target || !collection)
		return 0;
	key.target = target->id;
	key.domain = collection->event.domain;
	key.gc_id = collection->event.gc_id;
	entry_remove(&open_collections, &key, &target->open_used);
	return 0;
}

struct closing {
	struct target_slot *target;
	struct collection_event *event;
	__u64 figures; /* those that the summary takes */
};

static long count_phase(__u64 index, struct closing *closing)
{
	struct histogram_key key = { .kind = HISTOGRAM_PHASE };
	const struct phase *phase;

	barrier_var(index);
	if (index >= MAX_PHASES)
		return 1;
	phase = &closing->event->phases[index];
	if (phase->duration_ns == UNKNOWN_NS)
		return lose(closing->target, LOSS_UNBALANCED);
	key.label = phase->name;
	key.level = phase->level;
	key.concurrent = phase->concurrent;
	key.parent = phase->parent;
	histogram_add(closing->target, &key, phase->duration_ns);
	return 0;
}

static long keep_figure(__u64 index, struct closing *closing)
{
	__u64 *kept, value;

	barrier_var(index);
	if (index >= FIGURE_COUNT)
		return 1;
	if (!(closing->figures >> index & 1))
		return 0;
	kept = &closing->target->figures.values[index];
	value = closing->event->figures.values[index];
	if (GAUGE_BITS >> index & 1)
		*kept = value;
	else
		atomic_add(kept, value);
	return 0;
}

int collection_count(struct target_slot *target, struct collection_event *event);

/* Adds it to the counted tables, and keeps its pools. */
__noinline int collection_count(struct target_slot *target, struct collection_event *event)
{
	struct count_key key = { .table = COUNT_COLLECTIONS };
	__u64 duration_ns;

	if (!target || !event)
		return 0;
	duration_ns = event->header.duration_ns == UNKNOWN_NS ? 0 : event->header.duration_ns;
	key.kind = event->kind;
	key.label = event->cause;
	count_add(target, &key, duration_ns);
	if (event->failure) {
		key = (struct count_key){ .table = COUNT_FAILURES, .kind = event->failure };
		count_add(target, &key, duration_ns);
	}
	if (event->trigger_is_humongous) {
		key = (struct count_key){ .table = COUNT_HUMONGOUS, .label = event->cause };
		__builtin_memcpy(key.thread, event->trigger_thread, sizeof(key.thread));
		count_add(target, &key, event->figures.values[FIGURE_TRIGGER_BYTES]);
	}
	if (event->requester[0]) {
		key = (struct count_key){ .table = COUNT_GC_REQUESTERS, .label = event->cause };
		__builtin_memcpy(key.thread, event->requester, sizeof(key.thread));
		count_add(target, &key, duration_ns);
	}
	/* A cycle that leaves eden to other collections ends with whatever garbage is there. */
	if (event->pools.known &&
	    !(event->concurrent && event->pools.known >> GCTRACE_POOL_EDEN & 1))
		target->pools = event->pools;
	return 0;
}

int collection_keep_history(struct target_slot *target, struct collection_event *event,
			    __u64 figures);

/* `figures` are those of its own that the summary has taken. */
__noinline int collection_keep_history(struct target_slot *target, struct collection_event *event,
				       __u64 figures)
{
	__u64 end_ns;

	if (!target || !event)
		return 0;
	end_ns = event->header.duration_ns == UNKNOWN_NS
			 ? bpf_ktime_get_ns()
			 : event->header.start_ns + event->header.duration_ns;
	if (figures >> FIGURE_HEAP_AFTER & 1)
		target->heap_after_ns = end_ns;
	if (figures >> FIGURE_LIVE_BYTES & 1)
		live_history_add(&target->live_history, end_ns,
				 event->figures.values[FIGURE_LIVE_BYTES]);
	return 0;
}

/* Global, so that the verifier goes through it once. */
DECLARE_GLOBAL(collection_close, struct target_slot *target, struct open_collection *collection);

__noinline GLOBAL(collection_close, struct target_slot *target, struct open_collection *collection)
{
	struct closing closing = { .target = target };
	struct collection_event *event;
	__u64 phase_count;

	if (!target || !collection)
		return 0;
	event = &collection->event;
	closing.event = event;
	if (event->header.duration_ns != UNKNOWN_NS)
		histogram_count(target, HISTOGRAM_COLLECTION, NAME(NAME_KIND, event->kind),
				event->header.duration_ns);
	short_loop(event->phase_count, MAX_PHASES, count_phase, &closing);
	collection_count(target, event);
	closing.figures = event->figures.known & ~DETAIL_BITS;
	/* As for the pools. A cycle of G1 has none, but its young collections do. */
	if (event->concurrent && target->pools.known >> GCTRACE_POOL_EDEN & 1)
		closing.figures &= ~(1ULL << FIGURE_HEAP_AFTER);
	/* Of several heaps, such as those of Node.js's workers, the gauges follow the main one. */
	if (event->domain)
		closing.figures &= ~GAUGE_BITS;
	short_loop(FIGURE_COUNT, FIGURE_COUNT, keep_figure, &closing);
	collection_keep_history(target, event, closing.figures);
	if (closing.figures & ~target->figures.known)
		set_bits(target, &target->figures.known, closing.figures);

	phase_count = event->phase_count;
	barrier_var(phase_count);
	if (phase_count <= MAX_PHASES && (collection->had_slow_pause || event_wanted(target, 0)))
		event_send(target, EVENT_COLLECTION, event,
			   offsetof(struct collection_event, phases) +
				   phase_count * sizeof(struct phase));
	return collection_discard(target, collection);
}

GLOBAL(collection_end, struct target_slot *target, struct open_collection *collection, __u64 now_ns)
{
	struct event_header *header;

	if (!target || !collection || collection->ended)
		return 0;
	header = &collection->event.header;
	header->duration_ns = now_ns - header->start_ns;
	if (!header->start_ns || header->start_ns > now_ns) {
		header->start_ns = target->live_since_ns;
		header->duration_ns = UNKNOWN_NS;
	}
	collection->ended = true;
	return collection->in_pause ? 0 : collection_close(target, collection);
}

int collection_end_untimed(struct target_slot *target, struct open_collection *collection)
{
	if (!target || !collection || collection->ended)
		return 0;
	collection->event.header.duration_ns = UNKNOWN_NS;
	collection->ended = true;
	return collection->in_pause ? 0 : collection_close(target, collection);
}

GLOBAL(collection_pause_ended, struct target_slot *target, __u64 domain, __u64 gc_id, bool slow)
{
	struct open_collection *collection = target ? collection_find(target, domain, gc_id) : NULL;

	if (!collection)
		return 0;
	collection->had_slow_pause |= slow;
	collection->in_pause = false;
	return collection->ended ? collection_close(target, collection) : 0;
}
