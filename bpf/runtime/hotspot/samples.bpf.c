/*
 * Samples allocations where they leave the fast path: an object does not fit in what is left of
 * its thread's TLAB, and either gets a new one or is allocated outside.
 *
 * What did fit is not seen, but the thread's own counter tells how many bytes it was. The object
 * that lies across the end of that room is a fair draw from it, as its chance of being that one
 * goes with its size. So it stands for those bytes too. If it goes outside, the room that is left
 * fills with smaller objects, and the same holds again for those. An object that is larger than
 * the room was at its start could not have been missed, and stands for itself alone.
 */
#include "abi/hotspot.h"
#include "core/sampler.h"
#include "runtime/hotspot/java_stack.h"

#define WORD_BYTES 8
/* The room that is taken in the ring must be a constant. Most shallow stacks fit in this one. */
#define SHALLOW_STACK_BYTES (3 * STACK_PIECE_BYTES)
#define SAMPLE_BYTES(stack_bytes) (offsetof(struct hotspot_sample, stack.bytes) + (stack_bytes))

struct allocating_thread {
	__u32 target;
	__u32 tlab_has_missed; /* an object has not fitted in its present TLAB */
	__u64 java_thread;     /* a native thread may leave the JVM, and come back as another */
	__u64 tlab_bytes;      /* of its latest */
	__u64 counted_bytes;   /* its counter at the last hit */
	__u64 pending_bytes;   /* that no sample stands for yet, */
	__u64 unseen_limit;    /* and the size that no object among them exceeds */
	__u64 carried_bytes;   /* see bytes_for() */
};

TASK_STORAGE(tlab_threads, struct allocating_thread, MOST_THREADS);
FREE_WITH_TASK(hotspot_forget, tlab_threads)

struct slow_allocation {
	__u64 class;
	__u64 java_thread;
	__u64 bytes;
	__u64 new_tlab_bytes; /* 0 if it is outside */
};

static __always_inline const struct hotspot_samples *layout_of(struct target_slot *target)
{
	return &ADAPTER_STATE(target, struct hotspot_state)->samples;
}

/* All that the thread has allocated, with this object. */
static __always_inline __u64 allocated_bytes(const struct hotspot_samples *layout,
					     const struct slow_allocation *object)
{
	__u64 start = read_user_u64(object->java_thread + layout->tlab_start);
	__u64 bytes = read_user_u64(object->java_thread + layout->allocated_bytes);

	/* JDK 8 reports a new TLAB before it sets it up. */
	if (!start)
		return bytes + (object->new_tlab_bytes ? object->bytes : 0);
	return bytes + read_user_u64(object->java_thread + layout->tlab_top) - start;
}

/* Adds what the thread has allocated in its TLAB since the last hit to its pending bytes. */
static __always_inline void catch_up(struct target_slot *target, struct allocating_thread *thread,
				     const struct slow_allocation *object)
{
	__u64 counted = allocated_bytes(layout_of(target), object), since;

	if (thread->target != target->id || thread->java_thread != object->java_thread ||
	    counted < thread->counted_bytes + object->bytes) {
		__u64 usual_bytes =
			WORD_BYTES *
			read_user_u64(object->java_thread + layout_of(target)->tlab_desired_words);

		*thread = (struct allocating_thread){ .target = target->id,
						      .java_thread = object->java_thread,
						      .tlab_bytes = usual_bytes,
						      .counted_bytes = counted - object->bytes,
						      .unseen_limit = usual_bytes };
	}
	since = counted - object->bytes - thread->counted_bytes;
	thread->counted_bytes = counted;
	/* Then some code has allocated without passing a probe, as JDK 8's C1 does. */
	if (since > 2 * thread->tlab_bytes) {
		atomic_add(&target->sampler.unsampled_bytes, since - thread->tlab_bytes);
		since = thread->tlab_bytes;
	}
	thread->pending_bytes += since;
}

/* What is left of the thread's TLAB. One that has just been given up had next to nothing. */
static __always_inline __u64 room_bytes(const struct hotspot_samples *layout,
					const struct slow_allocation *object)
{
	if (object->new_tlab_bytes)
		return 0;
	return read_user_u64(object->java_thread + layout->tlab_end) -
	       read_user_u64(object->java_thread + layout->tlab_top);
}

/* The bytes that the object stands for. */
static __always_inline __u64 bytes_for(struct target_slot *target, struct allocating_thread *thread,
				       const struct slow_allocation *object)
{
	__u64 bytes = thread->pending_bytes + object->bytes, room;

	if (object->bytes > thread->unseen_limit)
		return object->bytes;
	room = room_bytes(layout_of(target), object);
	/*
	 * With all of its part beyond a TLAB's end, a large object would weigh too much where such
	 * are rare; with none, too little where they are most. Half is left for the next TLAB.
	 */
	if (!thread->tlab_has_missed) {
		bytes += thread->carried_bytes;
		thread->carried_bytes = object->bytes > room ? (object->bytes - room) / 2 : 0;
		bytes -= thread->carried_bytes;
	}
	if (object->bytes >= thread->tlab_bytes / 3)
		atomic_add(&target->sampler.uncertain_bytes, bytes);
	thread->tlab_has_missed = true;
	thread->pending_bytes = 0;
	thread->unseen_limit = room;
	return bytes;
}

static __always_inline void describe(struct allocation_event *sample,
				     const struct slow_allocation *object, __u64 bytes)
{
	sample->class = object->class;
	sample->bytes = bytes;
	sample->object_bytes = object->bytes;
	bpf_get_current_comm(sample->thread, sizeof(sample->thread));
}

static __always_inline bool send_with_stack(struct target_slot *target,
					    const struct slow_allocation *object, __u64 bytes,
					    const struct java_frame *top, __u64 end, __u64 limit)
{
	struct hotspot_sample *sample = sample_reserve(target, SAMPLE_BYTES(limit));

	if (!sample)
		return false;
	describe(&sample->allocation, object, bytes);
	sample->stack.top = *top;
	stack_copy_fill(&sample->stack, end, limit);
	sample_submit(target, &sample->allocation, SAMPLE_BYTES(limit));
	return true;
}

/* If the reader is behind, it does without the stack, and at worst without the sample. */
static __always_inline void send(struct target_slot *target, const struct slow_allocation *object,
				 __u64 bytes)
{
	const struct java_stack_offsets *offsets = &layout_of(target)->stack;
	struct java_frame top = last_java_frame(offsets, object->java_thread);
	__u64 end = stack_end(offsets, object->java_thread, top.sp);
	struct allocation_event *bare;

	if (offsets->stack_base &&
	    (end > stack_copy_address(&top) + SHALLOW_STACK_BYTES
		     ? send_with_stack(target, object, bytes, &top, end,
				       STACK_PIECES * STACK_PIECE_BYTES)
		     : send_with_stack(target, object, bytes, &top, end, SHALLOW_STACK_BYTES)))
		return;
	bare = sample_reserve(target, sizeof(*bare));
	if (!bare) {
		atomic_add(&target->sampler.unsampled_bytes, bytes);
		return;
	}
	describe(bare, object, bytes);
	sample_submit(target, bare, sizeof(*bare));
}

static __noinline int on_allocation(struct target_slot *target,
				    const struct slow_allocation *object)
{
	struct allocating_thread *thread;
	__u64 bytes;

	if (!target)
		return 0;
	target->sampler.hits++;
	thread = task_value_or_new(&tlab_threads, current_task());
	if (!thread)
		return lose(target, LOSS_MAP_FULL);
	catch_up(target, thread, object);
	bytes = sampler_weigh(&target->sampler, bytes_for(target, thread, object), object->bytes);
	if (object->new_tlab_bytes) {
		__u64 room = object->new_tlab_bytes - object->bytes;

		thread->tlab_bytes = object->new_tlab_bytes;
		thread->tlab_has_missed = false;
		/* One that is just below the room fits too seldom to count. */
		thread->unseen_limit = room - room / 16;
	}
	if (bytes)
		send(target, object, bytes);
	return 0;
}

SEC("uprobe")
int BPF_KPROBE(hotspot_new_tlab, __u64 class, __u64 address __attribute__((unused)),
	       __u64 tlab_bytes, __u64 bytes, __u64 thread)
{
	return on_allocation(uprobe_target(ctx),
			     &(struct slow_allocation){ class, thread, bytes, tlab_bytes });
}

SEC("uprobe")
int BPF_KPROBE(hotspot_outside_tlab, __u64 class, __u64 address __attribute__((unused)),
	       __u64 bytes, __u64 thread)
{
	return on_allocation(uprobe_target(ctx),
			     &(struct slow_allocation){ class, thread, bytes, 0 });
}
