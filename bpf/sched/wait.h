/*
 * For each cause of a pause, its longest single wait is kept with the details that the output
 * shows. These keep it, and build the path of the file that it was for.
 */
#ifndef GCTRACE_BPF_SCHED_WAIT_H
#define GCTRACE_BPF_SCHED_WAIT_H

#include "sched/watch.h"

int wait_copy(struct wait *into, const struct wait *from);
/* Keeps it with the pause, if it is the longest of its cause, and counts who held the CPU. */
int wait_keep(struct watch *watch, const struct wait *wait);
PASSED_TO_COPY(struct held_cpu)
/* Adds to the total of one holder of the CPU. A new one may push out the smallest. */
DECLARE_GLOBAL(holder_add, struct explanation *why, const struct held_cpu *holder);
/* Passes on the wait that the thread has just been through. */
DECLARE_GLOBAL(wait_described, struct thread *thread, struct watch *watch);
/* `name` is the address of a string in the kernel. False if it is empty, or there is no room. */
int wait_add_name(struct wait *wait, __u64 name);
/* `file` is the address of the kernel's struct file, or 0. */
int wait_name_file(struct wait *wait, __u64 file);

/* Sets the names to the path of a struct cgroup, given by its address. */
int wait_name_cgroup(struct wait *wait, __u64 cgroup);

/* Makes it a new wait with no details. */
static __always_inline void wait_reset(struct wait *wait, __u64 start_ns, __u64 length_ns)
{
	__builtin_memset(wait, 0, offsetof(struct wait, names));
	wait->start_ns = start_ns;
	wait->duration_ns = length_ns;
	wait->syscall = NO_SYSCALL;
	wait->stack[0] = '\0';
}

#endif
