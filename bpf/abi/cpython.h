/* Internal. What the module for CPython and its adapter share. */
#ifndef GCTRACE_BPF_ABI_CPYTHON_H
#define GCTRACE_BPF_ABI_CPYTHON_H

#include <linux/types.h>

#define CPYTHON_GENERATIONS 3
/* The name of a pause is its generation, plus one. */
#define CPYTHON_NAME(generation) ((generation) + 1)
/* That of a free-threaded build's pause that is not for a collection. */
#define CPYTHON_OTHER_STOP CPYTHON_NAME(CPYTHON_GENERATIONS)

enum cpython_probe {
	CPYTHON_START,
	CPYTHON_DONE,
	CPYTHON_PROBE_COUNT
};

#define CPYTHON_MAX_WORD_COPIES 48

struct cpython_state {
	/* Every place where the file has the words "start" and "stop", from `words_base`. */
	__u64 words_base;
	__u32 words[CPYTHON_PROBE_COUNT][CPYTHON_MAX_WORD_COPIES];
	__s32 collected_offset; /* in a collection's statistics, or -1 */
	__u32 collections;	/* whether they are wanted */
	__u32 stops_world;	/* whether the pauses come from probes of their own */

	__u64 last_gc_id;
	__u64 first_thread; /* the one that collects in domain 0 now, or 0 */
	/* With `stops_world`. */
	__u64 collecting; /* the name of that thread's generation */
	__u64 stoppers;	  /* threads that have stopped the world, or wait for their turn to */
};

#endif
