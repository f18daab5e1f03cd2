/* Every histogram of every target. They stay exact whatever becomes of the ring buffer. */
#include "abi/buckets.h"
#include "core/target.h"

char LICENSE[] SEC("license") = "Dual BSD/GPL";

HASH_MAP(histograms, struct histogram_key, struct histogram_chunk, 1024);

static const struct histogram_chunk empty_chunk;

GLOBAL(histogram_add, struct target_slot *target, struct histogram_key *like, __u64 ns)
{
	struct histogram_key key; /* Linux 6.1 takes a key from the stack, not from an argument */
	__u32 bucket = bucket_of(ns);
	struct histogram_chunk *chunk;
	__u32 quota;

	if (!target || !like)
		return 0;
	copy_argument(&key, like);
	key.target = target->id;
	key.chunk = bucket / CHUNK_BUCKETS;
	/* A flood of other labels leaves room for the pauses. */
	quota = target->histogram_quota;
	if (key.kind > HISTOGRAM_TTSP)
		quota -= quota / 4;
	chunk = entry_within_quota(&histograms, &key, &empty_chunk, &target->histograms_used,
				   quota);
	if (!chunk)
		return lose(target, LOSS_MAP_FULL);

	raise_maximum(target, chunk->max_ns, ns);
	atomic_add(&chunk->sum_ns, ns);
	barrier_var(bucket);
	atomic_add(&chunk->buckets[bucket % CHUNK_BUCKETS], 1);
	return 0;
}
