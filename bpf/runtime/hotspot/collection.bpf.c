/*
 * HotSpot's collections. Every collector reports to a GCTracer, with JFR on or off: the heap
 * before, which opens the collection here, the heap after, and the phases, which close it. The
 * tracer's class says what kind of collection it is.
 */
#include "runtime/hotspot/gc_parts.h"

#define BEFORE_GC 0
#define CALLING_THREAD_OFFSET 8 /* in a VM_Operation */
#define MAX_CAUSE 64

struct heap_summary {
	__u64 vtable;
	__u64 start;
	__u64 committed_end;
	__u64 reserved_end;
	__u64 used_bytes;
};

static __always_inline struct hotspot_tracer *class_of(struct hotspot_gc *gc, __u64 tracer)
{
	__u64 vtable = read_user_u64(tracer);

	for (__u32 i = 0; vtable && i < MAX_TRACERS; i++)
		if (gc->tracers[i].vtable == vtable)
			return &gc->tracers[i];
	return NULL;
}

/* Not GCId::_next_id, which a young collection may move while a cycle is starting. */
static __always_inline __u32 id_of(const struct hotspot_gc *gc, const struct hotspot_tracer *class,
				   __u64 tracer)
{
	if (gc->offsets.tracer_id)
		return read_gc_id(tracer + gc->offsets.tracer_id);
	if (class->id_at)
		return read_gc_id(class->id_at);
	return read_gc_id(read_user_u64(gc->vm_thread_at) + gc->thread_id_offset);
}

static __always_inline bool runs_in_pause(const struct hotspot_tracer *class)
{
	return class->style < TRACER_CYCLE;
}

/* With `start_ns` 0, one that is not open yet began before the attach. */
static __always_inline struct open_collection *open_gc(struct target_slot *target, __u32 id,
						       bool in_pause, __u64 start_ns)
{
	__u64 key = in_pause ? id | GC_ID_IN_PAUSE : id;

	if (id == NO_GC_ID)
		return NULL;
	collection_begin(target, HOTSPOT_DOMAIN, key, start_ns);
	return gc_find(target, key);
}

/*
 * On JDK 11 to 21, Serial gives a young collection an id and a line in the log before it sees that
 * the old generation has no room. Its tracer says nothing, but the full collection skips that id.
 */
static __always_inline void add_abandoned_young(struct target_slot *target, __u32 id, __u64 tracer,
						__u64 used_bytes, __u64 now_ns)
{
	struct open_collection *young = open_gc(target, id, true, now_ns);
	__u32 cause;

	if (!young)
		return;
	pause_works_for(target, HOTSPOT_DOMAIN, young->event.gc_id);
	young->event.kind = GCTRACE_KIND_YOUNG;
	if (READ_USER(&cause, tracer + gc_of(target)->offsets.tracer_cause))
		young->event.cause = HOTSPOT_NAME(GC_NAME_CAUSE, cause);
	collection_set(young, FIGURE_HEAP_BEFORE, used_bytes);
	collection_set(young, FIGURE_HEAP_AFTER, used_bytes);
	gc_trigger_find(target, young);
	collection_end_untimed(target, young);
}

/* Between two of these only the program changes the heap, so its growth is what was allocated. */
static __always_inline void begin_in_pause(struct target_slot *target,
					   struct open_collection *collection, __u64 used_bytes,
					   __u64 now_ns)
{
	struct hotspot_gc *gc = gc_of(target);

	gc->paused_id = (__u32)collection->event.gc_id;
	gc->paused_id_known = true;
	gc->step = G1_STEP_NONE;
	gc->old_top = gc->old_top_at ? read_user_u64(gc->old_top_at) : 0;
	if (gc->baseline_ns && used_bytes >= gc->baseline_bytes) {
		collection_set(collection, FIGURE_ALLOCATED_BYTES, used_bytes - gc->baseline_bytes);
		collection_set(collection, FIGURE_ALLOCATION_NS, now_ns - gc->baseline_ns);
	}
	gc->baseline_ns = 0;
	gc_trigger_find(target, collection);
}

static __always_inline void count_promoted(struct target_slot *target,
					   struct open_collection *collection)
{
	struct hotspot_gc *gc = gc_of(target);
	__u64 top =
		gc->old_top && !gc->broken[GC_PART_PROMOTION] ? read_user_u64(gc->old_top_at) : 0;

	if (top && top - gc->old_top > gc->heap_max_bytes)
		gc_part_disable(target, GC_PART_PROMOTION);
	else if (top)
		collection_set(collection, FIGURE_PROMOTED_BYTES, top - gc->old_top);
}

static __always_inline int heap_before(struct target_slot *target, struct hotspot_tracer *class,
				       __u64 tracer, __u32 id, __u64 used_bytes)
{
	const struct hotspot_gc *gc = gc_of(target);
	struct open_collection *collection;
	__u64 now_ns = bpf_ktime_get_ns();

	if (gc->logs_abandoned_young && class->kind == GCTRACE_KIND_FULL && gc->paused_id_known &&
	    id == gc->paused_id + 2)
		add_abandoned_young(target, id - 1, tracer, used_bytes, now_ns);
	collection = open_gc(target, id, runs_in_pause(class), now_ns);
	if (!collection)
		return 0;
	collection_set(collection, FIGURE_HEAP_BEFORE, used_bytes);
	class->tid = (__u32)bpf_get_current_pid_tgid();
	if (runs_in_pause(class))
		begin_in_pause(target, collection, used_bytes, now_ns);
	return 0;
}

static __always_inline int heap_after(struct target_slot *target,
				      const struct hotspot_tracer *class, __u32 id,
				      __u64 used_bytes)
{
	struct open_collection *collection = open_gc(target, id, runs_in_pause(class), 0);
	struct hotspot_gc *gc = gc_of(target);
	const struct event_header *header;

	if (!collection)
		return 0;
	collection_set(collection, FIGURE_HEAP_AFTER, used_bytes);
	header = &collection->event.header;
	if (class->style == TRACER_HEAP_LAST)
		return collection->event.cause
			       ? collection_end(target, collection,
						header->start_ns + header->duration_ns)
			       : collection_discard(target, collection);
	if (!runs_in_pause(class) || collection->event.partial)
		return 0;
	gc->baseline_bytes = used_bytes;
	gc->baseline_ns = header->start_ns;
	if (class->kind == GCTRACE_KIND_YOUNG)
		count_promoted(target, collection);
	return 0;
}

SEC("uprobe")
int BPF_KPROBE(hotspot_gc_heap, __u64 tracer, __u32 when, __u64 summary_at)
{
	struct target_slot *target = gc_target(ctx, GC_PART_COLLECTIONS);
	struct hotspot_tracer *class = target ? class_of(gc_of(target), tracer) : NULL;
	struct heap_summary summary;
	__u32 id;

	if (!target)
		return 0;
	if (!class || !READ_USER(&summary, summary_at))
		return lose(target, LOSS_BAD_POINTER);
	/* ZGC may count a page twice while it moves it, so the limit has room. */
	if (when > 1 || summary.used_bytes > 2 * gc_of(target)->heap_max_bytes)
		return gc_part_disable(target, GC_PART_COLLECTIONS);
	id = id_of(gc_of(target), class, tracer);
	return when == BEFORE_GC ? heap_before(target, class, tracer, id, summary.used_bytes)
				 : heap_after(target, class, id, summary.used_bytes);
}

static __always_inline __u32 kind_of(const struct hotspot_gc *gc,
				     const struct hotspot_tracer *class, __u64 tracer)
{
	__u32 type;

	if (class->style != TRACER_G1_YOUNG)
		return class->kind;
	if (!READ_USER(&type, tracer + gc->offsets.tracer_g1_type))
		return 0;
	return type == gc->offsets.g1_mixed ? GCTRACE_KIND_MIXED : GCTRACE_KIND_YOUNG;
}

SEC("uprobe")
int BPF_KPROBE(hotspot_gc_end, __u64 tracer, __u64 partitions)
{
	struct target_slot *target = gc_target(ctx, GC_PART_COLLECTIONS);
	struct hotspot_tracer *class = target ? class_of(gc_of(target), tracer) : NULL;
	struct timer_reading reading = { .partitions = partitions };
	__u64 now_ns = bpf_ktime_get_ns(), start, end;
	struct open_collection *collection;
	struct collection_event *event;
	struct hotspot_gc *gc;
	bool ran_concurrently;
	__u32 cause;

	if (!target || !class)
		return 0;
	gc = gc_of(target);
	collection = open_gc(target, id_of(gc, class, tracer), runs_in_pause(class), 0);
	if (!collection)
		return 0;
	if (!READ_USER(&cause, tracer + gc->offsets.tracer_cause) ||
	    !READ_USER(&start, tracer + gc->offsets.tracer_start) ||
	    !READ_USER(&end, tracer + gc->offsets.tracer_end) || cause >= MAX_CAUSE ||
	    end - start > MAX_SANE_NS) {
		collection_discard(target, collection);
		return gc_part_disable(target, GC_PART_COLLECTIONS);
	}
	event = &collection->event;
	event->cause = HOTSPOT_NAME(GC_NAME_CAUSE, cause);
	if (!event->kind) {
		event->kind = kind_of(gc, class, tracer);
		event->concurrent = !runs_in_pause(class);
	}
	reading.shift_ns = now_ns - end;
	reading.style = class->style;
	ran_concurrently = gc_phases_read(target, collection, &reading);
	event->header.start_ns = start + reading.shift_ns;
	event->header.duration_ns = end - start;

	/* Its one pause began before the attach, and only that says which kind it is. */
	if (class->style == TRACER_SHENANDOAH && event->partial && event->concurrent &&
	    !ran_concurrently) {
		event->kind = 0;
		event->concurrent = false;
	}
	if (runs_in_pause(class)) {
		pause_works_for(target, HOTSPOT_DOMAIN, event->gc_id);
	} else {
		gc->ended_cycle_id = event->gc_id;
		gc->ended_cycle_id_known = true;
		gc_cset_read(target, collection);
		gc_threads_allocated(target, collection);
	}
	return class->style == TRACER_HEAP_LAST ? 0 : collection_end(target, collection, now_ns);
}

/* A pause that a cycle asked for. The argument is the kind that this makes it, or 0. */
SEC("uprobe")
int BPF_KPROBE(hotspot_gc_cycle_pause, __u64 operation)
{
	struct target_slot *target = gc_target(ctx, GC_PART_COLLECTIONS);
	struct open_collection *collection;
	struct hotspot_gc *gc;
	__u64 id_at;
	__u32 id;

	if (!target)
		return 0;
	gc = gc_of(target);
	/* G1 frees regions in these pauses, so the heap's growth no longer shows the allocation. */
	if (!gc->counters.list_at)
		gc->baseline_ns = 0;
	id_at = gc->offsets.tracer_id
			? gc->tracers[0].id_at
			: read_user_u64(operation + CALLING_THREAD_OFFSET) + gc->thread_id_offset;
	id = read_gc_id(id_at);
	/* On JDK 8 a full collection ends G1's cycle, but the cycle's queued pause still runs. */
	if (id == NO_GC_ID && gc->offsets.tracer_id && gc->ended_cycle_id_known)
		return pause_works_for(target, HOTSPOT_DOMAIN, gc->ended_cycle_id);
	collection = open_gc(target, id, false, 0);
	if (!collection)
		return 0;
	if (uprobe_argument(ctx))
		collection->event.kind = uprobe_argument(ctx);
	return pause_works_for(target, HOTSPOT_DOMAIN, collection->event.gc_id);
}
