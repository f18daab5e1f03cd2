/*
 * Internal. The log-linear buckets of every histogram, for bpf/ and user/ alike.
 *
 * Each power of two from 1,024 ns up is cut into 16 equal buckets, so a bucket's middle is within
 * 3.2% of any value in it. Below that the buckets are 64 ns wide. A bucket includes its upper edge.
 */
#ifndef GCTRACE_BPF_ABI_BUCKETS_H
#define GCTRACE_BPF_ABI_BUCKETS_H

#include <linux/types.h>

#define BUCKET_UNIT_BITS 6
#define BUCKET_STEP_BITS 4
#define BUCKET_STEPS (1U << BUCKET_STEP_BITS)
/* The last edge is 2^49 ns, over six days. Anything longer counts in the last bucket. */
#define BUCKET_COUNT 640U

/* Without a branch, so that the verifier has one path to follow. */
static inline __u32 floor_log2(__u64 value)
{
	for (__u32 shift = 1; shift < 64; shift *= 2)
		value |= value >> shift;
	value -= (value >> 1) & 0x5555555555555555ULL;
	value = (value & 0x3333333333333333ULL) + ((value >> 2) & 0x3333333333333333ULL);
	value = (value + (value >> 4)) & 0x0f0f0f0f0f0f0f0fULL;
	return (__u32)((value * 0x0101010101010101ULL) >> 56) - 1;
}

static inline __u32 bucket_of(__u64 ns)
{
	__u64 units = ns ? (ns - 1) >> BUCKET_UNIT_BITS : 0;
	__u32 shift = floor_log2(units | BUCKET_STEPS) - BUCKET_STEP_BITS;
	__u32 bucket = shift * BUCKET_STEPS + (__u32)(units >> shift);

	return bucket < BUCKET_COUNT ? bucket : BUCKET_COUNT - 1;
}

static inline __u64 bucket_upper_ns(__u32 bucket)
{
	__u32 shift = bucket < BUCKET_STEPS ? 0 : bucket / BUCKET_STEPS - 1;

	return (__u64)(bucket - shift * BUCKET_STEPS + 1) << (shift + BUCKET_UNIT_BITS);
}

#endif
