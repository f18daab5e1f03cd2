/* A process's threads, by the ids that it knows them by itself. */
#ifndef GCTRACE_PROCESS_THREADS_H
#define GCTRACE_PROCESS_THREADS_H

#include "process/process.h"

/* The kernel's name for the thread with this id in the process's own PID namespace. */
bool thread_name(const struct process *process, pid_t own_tid, char *name, size_t size);

#endif
