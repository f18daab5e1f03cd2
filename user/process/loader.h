/* What a process's dynamic loader is doing, from the record that it keeps for debuggers. */
#ifndef GCTRACE_PROCESS_LOADER_H
#define GCTRACE_PROCESS_LOADER_H

#include "process/process.h"

/*
 * Whether it has yet to map some libraries, after an exec or in dlopen(). False for a static
 * program, and if it cannot be told. It reads the process's memory, so it may block.
 */
bool loader_is_busy(const struct process *process);

#endif
