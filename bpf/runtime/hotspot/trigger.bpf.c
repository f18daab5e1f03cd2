/*
 * The allocation that asked for a collection. Several threads may ask at once, and the VM thread
 * runs the operation of only one. That operation lies on its thread's stack, just above the frame
 * in which the request was seen, and holds the size.
 */
#include "runtime/hotspot/gc_parts.h"

#define MAX_REQUESTS 32
#define MAX_FRAME_BYTES 2048
#define OPERATION_WORDS 16
/* A request names the next id. A cycle may take that, and one operation may take three. */
#define MAX_IDS_AFTER 3

struct request {
	__u64 stack;
	__u64 bytes;
	__u32 gc_id;
	char thread[THREAD_NAME_SIZE];
};

struct requests {
	__u64 count;
	struct request latest[MAX_REQUESTS];
};

HASH_MAP(hotspot_gc_requests, __u32, struct requests, 1);

static const struct requests no_requests;

SEC("uprobe")
int BPF_KPROBE(hotspot_gc_request, __u64 bytes, __u64 id)
{
	struct target_slot *target = gc_target(ctx, GC_PART_COLLECTIONS);
	struct requests *requests;
	struct request *request;
	__u32 key;

	if (!target)
		return 0;
	key = target->id;
	requests = bpf_map_lookup_elem(&hotspot_gc_requests, &key);
	if (!requests) {
		bpf_map_update_elem(&hotspot_gc_requests, &key, &no_requests, BPF_NOEXIST);
		requests = bpf_map_lookup_elem(&hotspot_gc_requests, &key);
	}
	if (!requests)
		return lose(target, LOSS_MAP_FULL);
	request = &requests->latest[__sync_fetch_and_add(&requests->count, 1) % MAX_REQUESTS];
	request->stack = PT_REGS_SP(ctx);
	request->bytes = bytes;
	request->gc_id = gc_of(target)->offsets.tracer_id ? read_gc_id(id) : id;
	bpf_get_current_comm(request->thread, sizeof(request->thread));
	return 0;
}

struct search {
	const struct requests *requests;
	struct open_collection *collection;
	__u64 operation;
};

static __always_inline bool holds_size(__u64 operation, __u64 bytes)
{
	__u64 words[OPERATION_WORDS];

	if (!READ_USER(&words, operation))
		return false;
	for (__u32 i = 0; i < OPERATION_WORDS; i++)
		if (words[i] == bytes / WORD_BYTES)
			return true;
	return false;
}

static long try_request(__u64 age, struct search *search)
{
	const struct request *request =
		&search->requests->latest[(search->requests->count - 1 - age) % MAX_REQUESTS];
	struct collection_event *event = &search->collection->event;

	if (search->operation - request->stack > MAX_FRAME_BYTES)
		return 0;
	if ((__u32)event->gc_id - request->gc_id <= MAX_IDS_AFTER &&
	    holds_size(search->operation, request->bytes)) {
		__builtin_memcpy(event->trigger_thread, request->thread, THREAD_NAME_SIZE);
		collection_set(search->collection, FIGURE_TRIGGER_BYTES, request->bytes);
	}
	return 1;
}

int gc_trigger_find(struct target_slot *target, struct open_collection *collection)
{
	struct search search = { .collection = collection };
	__u32 key;

	if (!target || !collection)
		return 0;
	key = target->id;
	search.requests = bpf_map_lookup_elem(&hotspot_gc_requests, &key);
	if (search.requests && READ_USER(&search.operation, gc_of(target)->operation_at))
		bpf_loop(MAX_REQUESTS, try_request, &search, 0);
	return 0;
}
