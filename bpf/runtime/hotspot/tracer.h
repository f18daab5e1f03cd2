/*
 * Every collector reports to a GCTracer, with JFR on or off: the heap before and after, and then
 * the phases. The tracer's class says what kind of collection it is.
 */
#ifndef GCTRACE_BPF_RUNTIME_HOTSPOT_TRACER_H
#define GCTRACE_BPF_RUNTIME_HOTSPOT_TRACER_H

#include "runtime/hotspot/gc_parts.h"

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

	if (id == NO_GC_ID)
		return NULL;
	collection_begin(target, HOTSPOT_DOMAIN, key, start_ns);
	return gc_find(target, key);
}

/* What a tracer says as a collection ends. */
struct tracer_reading {
	struct timer_reading timer;
	__u64 tracer;
	__u32 index; /* of its class */
	__u32 cause;
};

/* Ends a collection that ran inside the pause in progress. Its times and kind must be set. */
int gc_end_in_pause(struct target_slot *target, struct open_collection *collection,
		    struct tracer_reading *reading);

#endif
