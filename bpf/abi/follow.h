/* Internal. What the hooks that follow new processes are told, and what they send. */
#ifndef GCTRACE_BPF_ABI_FOLLOW_H
#define GCTRACE_BPF_ABI_FOLLOW_H

#include <linux/types.h>

#define PROCESS_RING_BYTES (256U << 10)

enum follow_mode {
	FOLLOW_NONE,
	FOLLOW_ALL,
	FOLLOW_CGROUP,	    /* and those below it */
	FOLLOW_DESCENDANTS, /* of the tasks in the `followed` map */
};

/* The value of the `follow_scope` array. */
struct follow_scope {
	__u32 mode;
	__u32 pid_namespace; /* gctrace's, by its inode. Processes outside it are ignored */
	__u32 hierarchy;     /* the cgroup's, as numbered in /proc/PID/cgroup */
	__u32 zero;
	__u64 cgroup; /* its folder's inode */
};

enum process_change {
	PROCESS_FORK,
	PROCESS_VFORK, /* the child runs in its parent's memory until it calls exec */
	PROCESS_EXEC,
	PROCESS_EXIT,
};

struct process_event {
	__u64 time_ns;
	__u64 program; /* the same for all that run one executable file; 0 for an exit */
	__u32 change;
	__s32 pid;    /* in gctrace's PID namespace */
	__s32 parent; /* for a fork; 0 if it is outside that namespace */
	__u32 zero;
};

#endif
