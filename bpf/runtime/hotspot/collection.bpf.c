/*
 * HotSpot's collections. Every collector reports to a GCTracer, with JFR on or off: the heap
 * before, which opens the collection here, the heap after, and the phases, which close it. The
 * tracer's class says what kind of collection it is.
 */
#include "runtime/hotspot/gc_parts.h"
#include "runtime/hotspot/requester.h"

#define BEFORE_GC 0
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
	return read_gc_id(read_user_u64(class->driver_at ?: gc->vm_thread_at) +
			  gc->thread_id_offset);
}

/* Ends one whose start and length have been taken from its tracer. */
static __always_inline int end_as_timed(struct target_slot *target,
					struct open_collection *collection)
{
	const struct event_header *header = &collection->event.header;

	return collection_end(target, collection, header->start_ns + header->duration_ns);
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
	struct open_collection *collection;

	if (id == NO_GC_ID)
		return NULL;
	collection = gc_find(target, key);
	if (collection)
		return collection;
	collection_begin(target, HOTSPOT_DOMAIN, key, start_ns);
	collection = gc_find(target, key);
	if (collection)
		collection_set(collection, FIGURE_HEAP_MAX_BYTES, gc_of(target)->heap_max_bytes);
	return collection;
}

static __always_inline __u32 cause_of(const struct hotspot_gc *gc, __u64 tracer)
{
	__u32 cause;

	return READ_USER(&cause, tracer + gc->offsets.tracer_cause) ? cause : MAX_CAUSE;
}

int gc_settle(struct target_slot *target)
{
	struct open_collection *collection;
	struct hotspot_gc *gc;
	__u32 unsettled;

	if (!target)
		return 0;
	gc = gc_of(target);
	unsettled = gc->unsettled;
	gc->unsettled = SETTLED;
	if (unsettled != UNSETTLED_COLLECTION)
		return unsettled == UNSETTLED_G1_CYCLE ? g1_cycle_pause_ended(target) : 0;
	collection = gc_in_pause(target);
	gc_pools_read(target, collection, gc->paused_tracer, true);
	return gc->g1.young_type ? g1_young_ended(target, collection, gc->g1.young_type) : 0;
}

/* Whether no collection that was seen took the id before this one, but one took that before. */
static __always_inline bool skips_an_id(const struct hotspot_gc *gc, __u32 id)
{
	__u32 latest = gc->paused_id, cycle = read_gc_id(gc->tracers[0].id_at);

	if (cycle == NO_GC_ID && gc->ended_cycle_id_known)
		cycle = gc->ended_cycle_id;
	if (cycle > latest && cycle < id)
		latest = cycle;
	return gc->paused_id_known && id == latest + 2;
}

/*
 * On JDK 11 to 21, Serial and CMS give a young collection an id and a line in the log before they
 * see that the old generation has no room. Its tracer says nothing, but the full collection skips
 * that id.
 */
static __always_inline void add_abandoned_young(struct target_slot *target, __u32 id, __u32 cause,
						__u64 used_bytes, __u64 now_ns)
{
	struct open_collection *young = open_gc(target, id, true, now_ns);

	if (!young)
		return;
	pause_works_for(target, HOTSPOT_DOMAIN, young->event.gc_id);
	young->event.kind = GCTRACE_KIND_YOUNG;
	young->event.cause = HOTSPOT_NAME(GC_NAME_CAUSE, cause);
	collection_set(young, FIGURE_HEAP_BEFORE, used_bytes);
	collection_set(young, FIGURE_HEAP_AFTER, used_bytes);
	gc_trigger_find(target, young, cause);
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
	collection->event.failure = gc->next_failure;
	gc->next_failure = 0;
	g1_count_regions(&gc->g1, &gc->g1.before);
	if (gc->baseline_ns && used_bytes >= gc->baseline_bytes) {
		collection_set(collection, FIGURE_ALLOCATED_BYTES, used_bytes - gc->baseline_bytes);
		collection_set(collection, FIGURE_ALLOCATION_NS, now_ns - gc->baseline_ns);
	}
	gc->baseline_ns = 0;
}

static __always_inline int heap_before(struct target_slot *target, struct hotspot_tracer *class,
				       __u64 tracer, __u32 id, __u64 used_bytes)
{
	struct hotspot_gc *gc = gc_of(target);
	struct open_collection *collection;
	__u64 now_ns = bpf_ktime_get_ns();
	__u32 cause = cause_of(gc, tracer);

	if (runs_in_pause(class))
		gc_settle(target);
	if (gc->logs_abandoned_young && class->kind == GCTRACE_KIND_FULL && skips_an_id(gc, id))
		add_abandoned_young(target, id - 1, cause, used_bytes, now_ns);
	collection = open_gc(target, id, runs_in_pause(class), now_ns);
	if (!collection)
		return 0;
	collection_set(collection, FIGURE_HEAP_BEFORE, used_bytes);
	class->tid = (__u32)bpf_get_current_pid_tgid();
	gc_pools_expect(target, class->index);
	if (class->style == TRACER_CMS) {
		gc->promoted_in_cycle = 0;
		return pause_works_for(target, HOTSPOT_DOMAIN, id);
	}
	if (!runs_in_pause(class))
		return 0;
	begin_in_pause(target, collection, used_bytes, now_ns);
	return gc_trigger_find(target, collection, cause);
}

static __always_inline int heap_after(struct target_slot *target,
				      const struct hotspot_tracer *class, __u32 id,
				      __u64 used_bytes)
{
	struct open_collection *collection = open_gc(target, id, runs_in_pause(class), 0);
	struct hotspot_gc *gc = gc_of(target);

	if (!collection)
		return 0;
	collection_set(collection, FIGURE_HEAP_AFTER, used_bytes);
	if (class->style == TRACER_HEAP_LAST)
		return collection->event.cause ? end_as_timed(target, collection)
					       : collection_discard(target, collection);
	if (!runs_in_pause(class))
		return 0;
	g1_count_regions(&gc->g1, &gc->g1.after);
	if (collection->event.partial || gc->is_sweeping)
		return 0;
	gc->baseline_bytes = used_bytes;
	gc->baseline_ns = collection->event.header.start_ns;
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
	gc_of(target)->g1.committed_bytes = summary.committed_end - summary.start;
	id = id_of(gc_of(target), class, tracer);
	return when == BEFORE_GC ? heap_before(target, class, tracer, id, summary.used_bytes)
				 : heap_after(target, class, id, summary.used_bytes);
}

/* Sets its cause, kind and times, and the reading's shift. Returns whether they make sense. */
static __always_inline bool read_tracer(const struct hotspot_gc *gc,
					const struct hotspot_tracer *class, __u64 tracer,
					struct collection_event *event,
					struct timer_reading *reading)
{
	__u64 now_ns = bpf_ktime_get_ns(), start, end;
	__u32 cause = cause_of(gc, tracer);

	if (cause >= MAX_CAUSE || !READ_USER(&start, tracer + gc->offsets.tracer_start) ||
	    !READ_USER(&end, tracer + gc->offsets.tracer_end) || end - start > MAX_SANE_NS)
		return false;
	event->cause = HOTSPOT_NAME(GC_NAME_CAUSE, cause);
	if (!event->kind) {
		event->kind = class->kind;
		event->concurrent = !runs_in_pause(class);
	}
	reading->shift_ns = now_ns - end;
	reading->style = class->style;
	event->header.start_ns = start + reading->shift_ns;
	event->header.duration_ns = end - start;
	return true;
}

static __always_inline int end_in_pause(struct target_slot *target,
					const struct hotspot_tracer *class, __u64 tracer,
					struct open_collection *collection,
					struct timer_reading *reading)
{
	struct hotspot_gc *gc = gc_of(target);
	__u32 type = 0;

	if (class->style == TRACER_G1_YOUNG &&
	    READ_USER(&type, tracer + gc->offsets.tracer_g1_type)) {
		if (type == gc->offsets.g1_mixed)
			collection->event.kind = GCTRACE_KIND_MIXED;
		g1_phases_read(target, collection, reading);
	} else {
		gc_phases_read(target, collection, reading);
	}
	if (class->kind == GCTRACE_KIND_FULL) /* it aborts any cycle of G1 */
		gc->g1.marked_bytes = gc->g1.cycle_live_bytes = 0;
	gc->paused_tracer = class->index;
	gc->g1.young_type = type;
	gc->unsettled = UNSETTLED_COLLECTION;
	pause_works_for(target, HOTSPOT_DOMAIN, collection->event.gc_id);
	return end_as_timed(target, collection);
}

static __always_inline int end_cycle(struct target_slot *target, const struct hotspot_tracer *class,
				     struct open_collection *collection,
				     struct timer_reading *reading)
{
	struct collection_event *event = &collection->event;
	bool ran_concurrently = gc_phases_read(target, collection, reading);
	struct hotspot_gc *gc = gc_of(target);

	gc->ended_cycle_id = event->gc_id;
	gc->ended_cycle_id_known = true;
	gc->is_sweeping = false;
	gc_cset_read(target, collection);
	gc_threads_allocated(target, collection);
	if (class->style == TRACER_SHENANDOAH) {
		/* Its one pause began before the attach, and only that says which kind it is. */
		if (event->partial && event->concurrent && !ran_concurrently) {
			event->kind = 0;
			event->concurrent = false;
		}
		return 0; /* until hotspot_gc_pools_set */
	}
	/* A full collection may end a cycle of CMS that has yet to report the heap. */
	if (class->style == TRACER_CMS)
		event->partial = event->header.start_ns < target->live_since_ns;
	gc_pools_read(target, collection, class->index, true);
	gc_cycle_ended(target, collection, class->style);
	return class->style == TRACER_HEAP_LAST ? 0 : end_as_timed(target, collection);
}

SEC("uprobe")
int BPF_KPROBE(hotspot_gc_end, __u64 tracer, __u64 partitions)
{
	struct target_slot *target = gc_target(ctx, GC_PART_COLLECTIONS);
	struct hotspot_tracer *class = target ? class_of(gc_of(target), tracer) : NULL;
	struct timer_reading reading = { .partitions = partitions };
	struct open_collection *collection;

	if (!target || !class)
		return 0;
	collection = open_gc(target, id_of(gc_of(target), class, tracer), runs_in_pause(class), 0);
	if (!collection)
		return 0;
	if (!read_tracer(gc_of(target), class, tracer, &collection->event, &reading)) {
		collection_discard(target, collection);
		return gc_part_disable(target, GC_PART_COLLECTIONS);
	}
	if (collection->event.kind == GCTRACE_KIND_FULL &&
	    collection_has(collection, FIGURE_HEAP_AFTER))
		collection_set(collection, FIGURE_LIVE_BYTES,
			       collection->event.figures.values[FIGURE_HEAP_AFTER]);
	return runs_in_pause(class) ? end_in_pause(target, class, tracer, collection, &reading)
				    : end_cycle(target, class, collection, &reading);
}

/* Shenandoah's memory manager takes the pools just after the tracer's end, on the same thread. */
SEC("uprobe")
int hotspot_gc_pools_set(struct pt_regs *ctx)
{
	struct target_slot *target = gc_target(ctx, GC_PART_COLLECTIONS);
	struct open_collection *collection =
		target ? gc_find(target, gc_of(target)->ended_cycle_id) : NULL;

	if (!collection || !collection->event.cause)
		return 0;
	gc_pools_read(target, collection, 0, false);
	return end_as_timed(target, collection);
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
	/* G1 frees memory in these pauses and CMS after them, which hides what is allocated. */
	if (!gc->counters.list_at)
		gc->baseline_ns = 0;
	if (gc->g1.region_bytes) {
		g1_count_regions(&gc->g1, &gc->g1.before);
		gc->unsettled = UNSETTLED_G1_CYCLE;
	}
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
	gc->is_sweeping = gc->tracers[0].style == TRACER_CMS;
	if (uprobe_argument(ctx))
		collection->event.kind = uprobe_argument(ctx);
	return pause_works_for(target, HOTSPOT_DOMAIN, collection->event.gc_id);
}
