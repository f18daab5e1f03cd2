/* Internal. What only the portable object shares with the loader: see core/compat.h. */
#ifndef GCTRACE_BPF_ABI_PORTABLE_H
#define GCTRACE_BPF_ABI_PORTABLE_H

#include <linux/types.h>

/* The key of the maps that stand in for task storage. */
typedef __u64 task_address;

/* Those maps' room for one target. */
#define MOST_PROCESSES 1024
#define MOST_THREADS 8192

/* For the maps whose entries last only while a program runs: a few for each CPU. */
#define PORTABLE_RUNNING_ENTRIES 4096

/* The arguments of a TASK_PROGRAM. The ids are those of the caller's PID namespace. */
struct task_visit {
	__u64 pid;
	__u64 tid; /* 0 for the last run, which has no task */
};

/* What one run wrote. */
struct visit_output {
	__u64 size;
	char bytes[8184];
};

/* The result of the program check_types. */
enum types_check {
	TYPES_DIFFER,
	TYPES_MATCH,
	TYPES_MATCH_WITHOUT_REGISTERS, /* a task's saved registers were not found */
};

#endif
