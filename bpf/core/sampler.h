/*
 * Samples of allocations. An adapter says how many bytes each allocation that it sees stands for,
 * and this thins them out to a bounded rate, without favouring any.
 *
 * Think of all those bytes in a row, with points placed among them at random gaps. An allocation
 * that covers a point is sent, and stands for the gap. The gaps widen while the samples are ahead
 * of their rate, and never depend on what is allocated.
 */
#ifndef GCTRACE_BPF_CORE_SAMPLER_H
#define GCTRACE_BPF_CORE_SAMPLER_H

#include "core/target.h"

/*
 * So that a short trace has enough samples, they begin at 4,000 a second. The time between them
 * grows with their number, until after 8 s there are 500 a second.
 */
#define FIRST_EVERY_NS 250000
#define LAST_EVERY_NS 2000000
#define EVERY_NS_PER_SAMPLE 250

#define LEAST_GAP_BYTES 4096ULL
/* The gap doubles with every so many samples that are ahead, up to more than any program has. */
#define SAMPLES_TO_DOUBLE 16
#define MAX_DOUBLINGS 32

static __always_inline __u64 sample_period_ns(__u64 samples)
{
	__u64 ns = samples * EVERY_NS_PER_SAMPLE;

	return ns < FIRST_EVERY_NS ? FIRST_EVERY_NS : ns > LAST_EVERY_NS ? LAST_EVERY_NS : ns;
}

/* The bytes that a sample of this allocation stands for, or 0 if it is not to be sent. */
static __always_inline __u64 sampler_weigh(struct sampler *sampler, __u64 bytes, __u64 object_bytes)
{
	if (object_bytes >= LARGE_OBJECT_BYTES)
		return bytes;

	__u64 now_ns = bpf_ktime_get_ns(), due_ns = sampler->due_ns;
	__u64 every_ns = sample_period_ns(sampler->samples);
	__u64 ahead_ns = due_ns > now_ns ? due_ns - now_ns : 0;
	__u64 doublings = ahead_ns / every_ns / SAMPLES_TO_DOUBLE;
	__u64 gap = LEAST_GAP_BYTES << (doublings < MAX_DOUBLINGS ? doublings : MAX_DOUBLINGS);

	/* One that might cover two points is sent as it is. */
	if (bytes < gap / 2) {
		if (add_and_look(&sampler->bytes_to_next, -bytes) > (__s64)bytes)
			return 0;
		bytes = gap / 2 + (gap >> 12) * (bpf_get_prandom_u32() >> 20);
		atomic_add(&sampler->bytes_to_next, bytes);
	}
	sampler->due_ns = now_ns + ahead_ns + every_ns;
	sampler->samples++;
	return bytes;
}

/*
 * Room in the ring for an EVENT_ALLOCATION of `size` bytes, which must be a constant; or NULL.
 * Samples leave a part of the target's room to its pauses, and those with a stack leave more.
 */
static __always_inline void *sample_reserve(struct target_slot *target, __u64 size)
{
	__u64 quarters = size > sizeof(struct allocation_event) ? 2 : 3;
	__s64 wanted_bytes = ring_waiting_bytes(target) + (__s64)RING_BYTES(size);

	if (wanted_bytes > (__s64)(target->ring_share_bytes / 4 * quarters) &&
	    (wanted_bytes > (__s64)(RING_BYTES_FOR_ONE_TARGET / 4 * quarters) ||
	     bpf_ringbuf_query(&events, BPF_RB_AVAIL_DATA) + size >
		     target->ring_pool_bytes / 4 * quarters))
		return NULL;
	return bpf_ringbuf_reserve(&events, size, 0);
}

/* Sends what sample_reserve() gave for that `size`, once all but its header is filled in. */
static __always_inline void sample_submit(struct target_slot *target,
					  struct allocation_event *sample, __u64 size)
{
	__s64 bytes = (__s64)RING_BYTES(size);

	sample->header = (struct event_header){ target->id, EVENT_ALLOCATION, 0, UNKNOWN_NS };
	bpf_ringbuf_submit(sample, ring_wakeup(target, ring_waiting_bytes(target), bytes));
	atomic_add(&target->queued_bytes, bytes);
}

#endif
