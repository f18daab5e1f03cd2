/* Reads the times that a runtime keeps of its own pauses, on one of that runtime's threads. */
#ifndef GCTRACE_BPF_CORE_CLOCKS_H
#define GCTRACE_BPF_CORE_CLOCKS_H

#include "core/target.h"

/* One of the runtime's own clock readings, on the kernel's clock; 0 if there is none. */
static __always_inline __u64 clock_reading(const struct pause_clocks *clocks, __u64 address)
{
	__u64 ns = address ? read_user_u64(address) : 0;

	return ns ? ns - clocks->offset_ns : 0;
}

#endif
