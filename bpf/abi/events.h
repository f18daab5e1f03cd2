/* Internal. What the BPF core sends through the ring buffer. Times are CLOCK_MONOTONIC. */
#ifndef GCTRACE_BPF_ABI_EVENTS_H
#define GCTRACE_BPF_ABI_EVENTS_H

#include "abi/maps.h"

enum event_type {
	EVENT_PAUSE = 1,
	EVENT_COLLECTION,
	EVENT_STALL,
	EVENT_STATUS,
	EVENT_COMPILE,
	EVENT_ADAPTER, /* from an adapter to its own module */
	EVENT_STACK,   /* the same, with a copy of a stack that the module unwinds */
	EVENT_ALLOCATION,
	EVENT_OPEN_PAUSE, /* made in user space, as the others that are `unfinished` */
};

#define RING_BYTES_FOR_ONE_TARGET (1 << 20)
/* What an event takes up in the ring, with the kernel's header and padding. */
#define RING_BYTES(size) (((size) + 15) & ~7ULL)

#define UNKNOWN_NS (~0ULL)

struct event_header {
	__u32 target;
	__u32 type;
	__u64 start_ns;
	__u64 duration_ns; /* or UNKNOWN_NS */
};

#define MAX_PAUSE_COLLECTIONS 8

struct pause_event {
	struct event_header header;
	__u64 domain;
	__u64 operation; /* a name */
	__u64 ttsp_ns;	 /* or UNKNOWN_NS */
	__u16 gc;
	__u8 partial;
	__u8 unfinished;
	__u32 gc_count;
	__u64 gc_ids[MAX_PAUSE_COLLECTIONS];
	char requester[THREAD_NAME_SIZE]; /* or empty */
};

/* An EVENT_PAUSE of more than a pause_event. It may be cut off before `why.waits`. */
struct explained_pause_event {
	struct pause_event pause;
	struct explanation why;
};

#define MAX_PHASES 96

struct phase {
	__u64 name;
	__u64 start_ns;	   /* or UNKNOWN_NS; then all of its collection's are added in order */
	__u64 duration_ns; /* UNKNOWN_NS until it ends */
	__u8 level;	   /* 0 at the top */
	__u8 concurrent;
	__u16 workers; /* if not 0, it ran on this many, and the duration is the longest one's */
	__u32 parent;  /* set by the core: see phase_path() */
};

/* Only the first `phase_count` phases are sent. */
struct collection_event {
	struct event_header header;
	__u64 domain;
	__u64 gc_id;
	__u64 cause;  /* a name */
	__u16 kind;   /* enum gctrace_kind */
	__u8 failure; /* enum gctrace_failure, or 0 */
	__u8 trigger_is_humongous;
	__u8 concurrent;
	__u8 partial;
	__u16 phase_count;
	char trigger_thread[THREAD_NAME_SIZE];
	char requester[THREAD_NAME_SIZE]; /* of one that no allocation asked for */
	struct figures figures;
	struct pool_uses pools;
	struct phase phases[MAX_PHASES];
};

struct stall_event {
	struct event_header header;
	__u64 kind;  /* a name */
	__u64 bytes; /* that the thread asked for, or 0 */
	char thread[THREAD_NAME_SIZE];
	__u32 count; /* of the waits in it, if it is a sum of short ones */
	__u16 lower_bound;
	__u16 unfinished;
};

struct status_event {
	struct event_header header; /* the moment of the change, and the time spent in `from` */
	__u32 from;
	__u32 to;
};

/* A sample. What the runtime's module needs to unwind its stack may follow. */
struct allocation_event {
	struct event_header header;
	__u64 class; /* which that module puts into words */
	__u64 bytes; /* that the sample stands for */
	__u64 object_bytes;
	char thread[THREAD_NAME_SIZE];
};

#define METHOD_NAME_SIZE 256

struct compile_event {
	struct event_header header;
	__u16 tier; /* or 0 */
	__u16 role;
	__u32 result;
	char method[METHOD_NAME_SIZE];
};

#endif
