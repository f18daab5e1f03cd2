/*
 * The kernel's tasks, as user space reaches them through BPF. The usual build has iterators and
 * task storage for that. For the portable one, this lists the threads in /proc and has the kernel
 * run the program for each. Any thread may call these.
 */
#ifndef GCTRACE_TRACE_TASKS_H
#define GCTRACE_TRACE_TASKS_H

#include "trace/kernel.h"

enum task_scope {
	FIRST_THREAD,
	EVERY_THREAD,  /* of the process, beginning with the first */
	EVERY_PROCESS, /* all threads in gctrace's PID namespace; no process is given */
};

/*
 * Runs a TASK_PROGRAM for those threads and then for none, and reads up to `size` bytes of what it
 * writes. Returns how many, or -1 with errno set.
 */
ssize_t tasks_visit(const struct kernel *kernel, const char *program, enum task_scope scope,
		    const struct process *process, void *out, size_t size);

/* The value that a TASK_STORAGE map has for the process's first thread. False with errno set. */
bool tasks_get_value(const struct kernel *kernel, const char *map, const struct process *process,
		     void *value);
bool tasks_set_value(const struct kernel *kernel, const char *map, const struct process *process,
		     const void *value);

#endif
