/*
 * V8 in Node.js. Each isolate has a thread of its own and is a domain: 0 for the main thread, and
 * from 1 for the workers, in the order of their first collection.
 */
#include "abi/node.h"
#include "core/core.h"

struct isolate {
	__u32 target;
	__u32 domain;
	__u64 gc_id; /* of the collection in its open pause, or 0 */
};

/* An entry goes with its thread, so workers may come and go for ever. */
struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct isolate);
} node_isolates SEC(".maps");

static __always_inline struct isolate *current_isolate(struct target_slot *target)
{
	struct node_state *state = ADAPTER_STATE(target, struct node_state);
	struct isolate *isolate = bpf_task_storage_get(&node_isolates, bpf_get_current_task_btf(),
						       NULL, BPF_LOCAL_STORAGE_GET_F_CREATE);
	__u64 ids = bpf_get_current_pid_tgid();

	if (isolate && isolate->target != target->id) {
		*isolate = (struct isolate){ .target = target->id };
		if ((__u32)ids != ids >> 32)
			isolate->domain = __sync_fetch_and_add(&state->last_domain, 1) + 1;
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
	isolate->gc_id = __sync_fetch_and_add(&state->last_gc_id, 1) + 1;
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

SEC("uprobe")
int node_gc(struct pt_regs *ctx)
{
	struct target_slot *target = uprobe_target(ctx);
	__u64 now_ns = bpf_ktime_get_ns();
	struct isolate *isolate = target ? current_isolate(target) : NULL;

	if (!isolate)
		return target ? lose(target, LOSS_MAP_FULL) : 0;
	if (uprobe_argument(ctx) == NODE_PAUSE_BEGIN)
		return pause_begin(target, isolate->domain, now_ns, 0, true);
	if (uprobe_argument(ctx) == NODE_COLLECT)
		return on_collect(target, isolate, PT_REGS_PARM2(ctx), PT_REGS_PARM3(ctx));
	collection_end(target, collection_find(target, isolate->domain, isolate->gc_id), now_ns);
	isolate->gc_id = 0;
	return pause_end(target, isolate->domain, now_ns);
}
