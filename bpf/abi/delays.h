/* Internal. What the machine does to a process's threads at any time, in a pause or not. */
#ifndef GCTRACE_BPF_ABI_DELAYS_H
#define GCTRACE_BPF_ABI_DELAYS_H

#include "abi/elapsed.h"
#include "abi/why.h"

/* One for each enum gctrace_process_delay. */
struct process_delay {
	__u64 updating; /* a lock */
	struct elapsed elapsed;
	__u64 limit_pages; /* of the memory cgroup that `longest` names */
	struct wait longest;
};

#define THREAD_PREFIX_SIZE 4
#define MAX_COLLECTOR_PREFIXES 16
#define MAX_BACKGROUND_PREFIXES 4

/*
 * A program's own waits for its files and sockets are no business of a GC tracer. This tells the
 * runtime's waits from them. Threads go by the first four bytes of their names.
 */
struct runtime_waits {
	/* The start of the name of a directory whose files the runtime maps. */
	_Alignas(8) char directory[8];
	/* Their writes and faults count. */
	char collector_threads[MAX_COLLECTOR_PREFIXES][THREAD_PREFIX_SIZE];
	/* The program does not wait for them. */
	char background_threads[MAX_BACKGROUND_PREFIXES][THREAD_PREFIX_SIZE];
};

#endif
