/*
 * V8 in Node.js. Each isolate has a thread of its own and is a domain: 0 for the main thread, and
 * from 1 for the workers, in the order of their first collection.
 */
#include "abi/node.h"
#include "core/core.h"

/* No process has more address space. */
#define MAX_SANE_BYTES (1ULL << 47)

struct isolate {
	__u32 target;
	__u32 domain;
	__u64 gc_id; /* of the collection in its open pause, or 0 */
};

/* An entry goes with its thread, so workers may come and go for ever. */
TASK_STORAGE(node_isolates, struct isolate, MOST_PROCESSES);
FREE_WITH_TASK(node_forget, node_isolates)

static __always_inline struct isolate *current_isolate(struct target_slot *target)
{
	struct node_state *state = ADAPTER_STATE(target, struct node_state);
	struct isolate *isolate = task_value_or_new(&node_isolates, current_task());
	__u64 ids = bpf_get_current_pid_tgid();

	if (isolate && isolate->target != target->id) {
		*isolate = (struct isolate){ .target = target->id };
		if ((__u32)ids != ids >> 32)
			isolate->domain = fetch_and_add(target, &state->last_domain, 1) + 1;
	}
	return isolate;
}

static __always_inline int on_collect(struct target_slot *target, struct isolate *isolate,
				      __u32 collector, __u32 reason)
{
	struct node_state *state = ADAPTER_STATE(target, struct node_state);
	struct open_pause *pause = pause_find(target, isolate->domain);
	struct open_collection *collection;

	if (!pause)
		return 0;
	if (collector >= NODE_COLLECTOR_COUNT)
		return lose(target, LOSS_BAD_VALUE);
	pause->event.operation =
		(isolate->domain ? NODE_WORKER_PAUSES : NODE_MAIN_PAUSES) + collector;
	if (!state->collections)
		return 0;
	isolate->gc_id = fetch_and_add(target, &state->last_gc_id, 1) + 1;
	collection_begin(target, isolate->domain, isolate->gc_id, pause->begin_ns);
	collection = collection_find(target, isolate->domain, isolate->gc_id);
	if (!collection)
		return 0;
	collection->event.kind = collector == NODE_SCAVENGER	    ? GCTRACE_KIND_SCAVENGE
				 : collector == NODE_MARK_COMPACTOR ? GCTRACE_KIND_MARK_COMPACT
								    : GCTRACE_KIND_MINOR;
	if (reason <= NODE_NUMBER_MASK)
		collection->event.cause = NODE_REASONS + reason;
	return pause_works_for(target, isolate->domain, isolate->gc_id);
}

/* 0 if it is not known. A program may raise it at any time, from a near-heap-limit callback. */
static __always_inline __u64 limit_of(const struct node_heap *heap, __u64 tracer)
{
	__u64 word;

	if (!heap->limit_load_count)
		return 0;
	word = read_user_u64(tracer + heap->heap_offset);
	for (__u32 i = 0; i < NODE_MAX_LIMIT_LOADS && i < heap->limit_load_count; i++)
		word = read_user_u64(word + heap->limit_offsets[i]);
	return word < MAX_SANE_BYTES ? word : 0;
}

static __always_inline int set_heap(struct target_slot *target, struct open_collection *collection,
				    __u64 tracer)
{
	const struct node_heap *heap = &ADAPTER_STATE(target, struct node_state)->heap;
	struct node_sizes sizes;
	__u64 limit_bytes;

	if (!collection || !heap->sizes_offset)
		return 0;
	if (!READ_USER(&sizes, tracer + heap->sizes_offset))
		return lose(target, LOSS_BAD_POINTER);
	/* An isolate's heap is never empty: it holds V8's own objects. */
	if (!sizes.before || !sizes.after || (sizes.before | sizes.after) >= MAX_SANE_BYTES)
		return lose(target, LOSS_BAD_VALUE);
	collection_set(collection, FIGURE_HEAP_BEFORE, sizes.before);
	collection_set(collection, FIGURE_HEAP_AFTER, sizes.after);
	if (collection->event.kind == GCTRACE_KIND_MARK_COMPACT)
		collection_set(collection, FIGURE_LIVE_BYTES, sizes.after);
	limit_bytes = limit_of(heap, tracer);
	if (limit_bytes)
		collection_set(collection, FIGURE_HEAP_MAX_BYTES, limit_bytes);
	return 0;
}

SEC("uprobe")
int node_gc(struct pt_regs *ctx)
{
	struct target_slot *target = uprobe_target(ctx);
	__u64 now_ns = bpf_ktime_get_ns();
	struct isolate *isolate = target ? current_isolate(target) : NULL;
	struct open_collection *collection;

	if (!isolate)
		return target ? lose(target, LOSS_MAP_FULL) : 0;
	if (uprobe_argument(ctx) == NODE_PAUSE_BEGIN)
		return pause_begin(target, isolate->domain, now_ns, 0, true);
	if (uprobe_argument(ctx) == NODE_COLLECT)
		return on_collect(target, isolate, PT_REGS_PARM2(ctx), PT_REGS_PARM3(ctx));
	collection = collection_find(target, isolate->domain, isolate->gc_id);
	set_heap(target, collection, PT_REGS_PARM1(ctx));
	collection_end(target, collection, now_ns);
	isolate->gc_id = 0;
	return pause_end(target, isolate->domain, now_ns);
}
