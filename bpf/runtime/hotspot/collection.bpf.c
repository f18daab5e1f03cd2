/* The end of each of HotSpot's collections, and the pauses of those that are concurrent. */
#include "runtime/hotspot/requester.h"
#include "runtime/hotspot/shenandoah.h"
#include "runtime/hotspot/tracer.h"

/* A tracer's start and end. Each time is followed by a second reading, of the TSC. */
struct tracer_times {
	__u64 start[2];
	__u64 end;
};

/*
 * To take the tracer's end for the present would move the collection against its pauses, by as long
 * as the thread took to reach the probe. That is milliseconds if it lost its CPU on the way.
 */
static __always_inline __u64 shift_of_ticks_ns(struct target_slot *target, __u64 end_ticks,
					       __u64 now_ns)
{
	__u64 first_tick_ns;

	if (!READ_USER(&first_tick_ns, gc_of(target)->first_tick_at))
		return now_ns - end_ticks;
	return first_tick_ns + shift_to_kernel_ns(target, first_tick_ns + end_ticks, now_ns);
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
	/* Every other collector's full collection runs in a pause, with a tracer of its own. */
	if (event->kind == GCTRACE_KIND_FULL)
		shenandoah_full_ended(target);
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
	gc_pools_read(target, collection, class->index, POOLS_IF_PUBLISHED);
	gc_cycle_ended(target, collection, class->style);
	return class->style == TRACER_HEAP_LAST ? 0 : end_as_timed(target, collection);
}

SEC("uprobe")
int BPF_KPROBE(hotspot_gc_end, __u64 tracer, __u64 partitions)
{
	struct target_slot *target = gc_target(ctx, GC_PART_COLLECTIONS);
	struct hotspot_tracer *class = target ? class_of(gc_of(target), tracer) : NULL;
	struct tracer_reading reading = { .timer.partitions = partitions, .tracer = tracer };
	__u64 now_ns = bpf_ktime_get_ns(), start_ns;
	struct open_collection *collection;
	struct collection_event *event;
	struct tracer_times times;
	struct hotspot_gc *gc;

	if (!target || !class)
		return 0;
	gc = gc_of(target);
	if (!READ_USER(&reading.cause, tracer + gc->offsets.tracer_cause) ||
	    !READ_USER(&times, tracer + gc->offsets.tracer_start) || reading.cause >= MAX_CAUSES ||
	    times.end - times.start[0] > MAX_SANE_NS)
		return gc_part_disable(target, GC_PART_COLLECTIONS);
	reading.index = class->index;
	reading.timer.style = class->style;
	reading.timer.shift_ns = shift_of_ticks_ns(target, times.end, now_ns);
	start_ns = times.start[0] + reading.timer.shift_ns;

	collection = open_gc(target, id_of(gc, class, tracer), runs_in_pause(class),
			     gc->heap_is_from_pools ? start_ns : 0);
	if (!collection)
		return 0;
	event = &collection->event;
	/* A full collection may end a cycle of CMS that has yet to report the heap before it. */
	if (class->style == TRACER_CMS)
		event->partial = start_ns < target->live_since_ns;
	event->header.start_ns = start_ns;
	event->header.duration_ns = times.end - times.start[0];
	event->cause = HOTSPOT_NAME(GC_NAME_CAUSE, reading.cause);
	if (!event->kind) {
		event->kind = class->kind;
		event->concurrent = !runs_in_pause(class);
	}
	collection_set(collection, FIGURE_HEAP_MAX_BYTES, gc->heap_max_bytes);
	if (gc->triggers.requested_causes >> reading.cause & 1)
		gc_requester_find(target, collection, reading.cause);
	return runs_in_pause(class) ? gc_end_in_pause(target, collection, &reading)
				    : end_cycle(target, class, collection, &reading.timer);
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
	gc_pools_read(target, collection, 0, POOLS_BEING_PUBLISHED);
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
