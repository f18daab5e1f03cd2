/*
 * Allocation under ZGC and Shenandoah. They free memory while the program allocates, so the heap's
 * growth says nothing. Each Java thread counts its own bytes, and the JVM keeps the counts of those
 * that have exited. They are summed as a cycle ends, on the collector's thread.
 */
#include "runtime/hotspot/gc_parts.h"

#define MAX_THREADS 16384

struct allocation_sum {
	__u64 threads;
	__u64 bytes_offset;
	__u64 bytes;
	bool failed;
};

static long add_thread(__u64 index, struct allocation_sum *sum)
{
	__u64 thread = read_user_u64(sum->threads + index * WORD_BYTES), bytes;

	if (!READ_USER(&bytes, thread + sum->bytes_offset)) {
		sum->failed = true;
		return 1;
	}
	sum->bytes += bytes;
	return 0;
}
LONG_LOOP(add_thread)

GLOBAL(gc_threads_allocated, struct target_slot *target, struct open_collection *collection)
{
	__u64 now_ns = bpf_ktime_get_ns(), list, exited_bytes;
	const struct thread_counters *counters;
	LOOP_CONTEXT(struct allocation_sum, sum);
	struct hotspot_gc *gc;
	__u32 length;

	if (!target || !collection)
		return 0;
	if (!sum)
		return lose(target, LOSS_MAP_FULL);
	gc = gc_of(target);
	counters = &gc->counters;
	if (!counters->list_at || !READ_USER(&exited_bytes, counters->exited_bytes_at) ||
	    !READ_USER(&list, counters->list_at) ||
	    !READ_USER(&length, list + counters->length_offset) || length > MAX_THREADS ||
	    !READ_USER(&sum->threads, list + counters->threads_offset))
		return 0;
	sum->bytes = exited_bytes;
	sum->bytes_offset = counters->bytes_offset;
	long_loop(length, MAX_THREADS, add_thread, sum);

	/* If a thread came or went meanwhile, the next collection covers this stretch too. */
	if (sum->failed || read_user_u64(counters->list_at) != list ||
	    read_user_u64(counters->exited_bytes_at) != exited_bytes ||
	    sum->bytes < gc->baseline_bytes)
		return 0;
	if (gc->baseline_ns) {
		collection_set(collection, FIGURE_ALLOCATED_BYTES, sum->bytes - gc->baseline_bytes);
		collection_set(collection, FIGURE_ALLOCATION_NS, now_ns - gc->baseline_ns);
	}
	gc->baseline_bytes = sum->bytes;
	gc->baseline_ns = now_ns;
	return 0;
}
