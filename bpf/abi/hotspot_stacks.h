/* Internal. How to find the thread that asked for a pause, and the copy of its stack. */
#ifndef GCTRACE_BPF_ABI_HOTSPOT_STACKS_H
#define GCTRACE_BPF_ABI_HOTSPOT_STACKS_H

#include "abi/events.h"

/* Offsets in a JavaThread. */
struct java_stack_offsets {
	__u64 stack_base;
	__u64 stack_size;
	__u64 last_sp;
	__u64 last_pc;
	__u64 last_fp;
};

struct hotspot_stacks {
	/* The addresses of statics. */
	__u64 vm_thread_at;
	__u64 next_gc_id_at;
	__u64 safepoint_counter_at;
	__u64 ids_ahead; /* how far the next id is past that of a collection that is starting */

	struct java_stack_offsets thread;
	__u64 copying_caller; /* the adapter's lock on its copy for a caller of System.gc() */
};

#define STACK_PIECE_BYTES 1024
#define STACK_PIECES 8

struct java_frame {
	__u64 sp;
	__u64 pc; /* 0 stands for the word below `sp` */
	__u64 fp;
};

/* The top of a Java thread's stack. Only as much of `bytes` as is needed is sent. */
struct stack_copy {
	struct java_frame top;
	__u64 address; /* of `bytes` in the JVM */
	__u64 size;    /* of what was copied */
	__u8 bytes[STACK_PIECES * STACK_PIECE_BYTES];
};

enum stack_owner {
	STACK_OF_TRIGGER,   /* of a collection */
	STACK_OF_REQUESTER, /* of a pause that is not for GC */
	STACK_OF_GC_CALLER, /* that is calling System.gc() */
};

/* An EVENT_STACK. */
struct stack_event {
	struct event_header header;
	__u32 gc_id;
	__u32 safepoint; /* the same for the collections of one pause */
	__u64 of;	 /* enum stack_owner */
	/* The operation or the cause, as a name, and the thread: they key a row of the summary. */
	__u64 label;
	char thread[THREAD_NAME_SIZE];
	struct stack_copy stack;
};

#endif
