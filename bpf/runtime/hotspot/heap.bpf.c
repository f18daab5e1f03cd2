/*
 * The heap before and after a collection, as its tracer is told. The first opens the collection.
 * Serial and Parallel do without this probe if their pools can be read, which add up to the same.
 */
#include "runtime/hotspot/tracer.h"

#define BEFORE_GC 0

struct heap_summary {
	__u64 vtable;
	__u64 start;
	__u64 committed_end;
	__u64 reserved_end;
	__u64 used_bytes;
};

static __always_inline int heap_before(struct target_slot *target, struct hotspot_tracer *class,
				       __u32 id, __u64 used_bytes)
{
	struct open_collection *collection =
		open_gc(target, id, runs_in_pause(class), bpf_ktime_get_ns());
	struct hotspot_gc *gc = gc_of(target);

	if (!collection)
		return 0;
	collection_set(collection, FIGURE_HEAP_BEFORE, used_bytes);
	if (class->style == TRACER_CMS) {
		gc->promoted_in_cycle = 0;
		gc->cycle_stat_at = class->stat_at;
		return pause_works_for(target, HOTSPOT_DOMAIN, id);
	}
	if (!runs_in_pause(class)) {
		class->tid = (__u32)bpf_get_current_pid_tgid();
		return 0;
	}
	gc_settle(target);
	gc->paused_id = id;
	gc->paused_id_known = true;
	g1_count_regions(&gc->g1, &gc->g1.before);
	return 0;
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
	if (runs_in_pause(class))
		g1_count_regions(&gc->g1, &gc->g1.after);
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
	return when == BEFORE_GC ? heap_before(target, class, id, summary.used_bytes)
				 : heap_after(target, class, id, summary.used_bytes);
}
