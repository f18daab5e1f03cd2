/* Internal. What the module for the `gctrace` provider and its adapter share. */
#ifndef GCTRACE_BPF_ABI_PROVIDER_H
#define GCTRACE_BPF_ABI_PROVIDER_H

#include "abi/events.h"

#include <gctrace/provider_abi.h>

enum provider_probe {
	PROVIDER_PAUSE_BEGIN,
	PROVIDER_PAUSE_REACHED,
	PROVIDER_PAUSE_END,
	PROVIDER_COLLECTION_BEGIN,
	PROVIDER_COLLECTION_END,
	PROVIDER_PHASE_BEGIN,
	PROVIDER_PHASE_END,
	PROVIDER_EVACUATION,
	PROVIDER_STATUS_CHANGE,
	PROVIDER_STALL,
	PROVIDER_COMPILE,
	PROVIDER_JVMTI_EVENT,
	PROVIDER_PROBE_COUNT
};

#define PROVIDER_MAX_ARGUMENTS 6

/* A site's cookie has its enum provider_probe. */
struct provider_state {
	__u32 domains_used;
};

/* An EVENT_ADAPTER. */
struct jvmti_event {
	struct event_header header;
	__u64 event;
	__u64 phase;
	__u64 thread_state;
	__u64 error;
};

#endif
