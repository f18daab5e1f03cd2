/* Internal. A target's state for sampling allocations. See core/sampler.h. */
#ifndef GCTRACE_BPF_ABI_SAMPLER_H
#define GCTRACE_BPF_ABI_SAMPLER_H

#include <linux/types.h>

/*
 * The smallest humongous object of any collector. One of this size is sent whatever the rate: it
 * costs the program far more than its sample does.
 */
#define LARGE_OBJECT_BYTES (256 << 10)

struct sampler {
	__u64 hits;
	__u64 samples;
	__u64 unsampled_bytes; /* known to be allocated, and in no sample */
	__u64 uncertain_bytes; /* that objects of over a third of a TLAB stand for */
	__u64 due_ns;	       /* when the samples so far would have been taken, at the full rate */
	__s64 bytes_to_next;
};

#endif
