/* A process's threads, whose ids differ from one PID namespace to another. */
#ifndef GCTRACE_PROCESS_THREADS_H
#define GCTRACE_PROCESS_THREADS_H

#include "process/process.h"

/* The kernel's name for the thread with this id in the process's own PID namespace. */
bool thread_name(const struct process *process, pid_t own_tid, char *name, size_t size);
/* The id in gctrace's PID namespace of the thread with this number in /proc, or 0. */
pid_t thread_id_from_proc(pid_t number);

#endif
