/* What the machine offers a process, and how much CPU time that has taken. */
#ifndef GCTRACE_PROCESS_MACHINE_H
#define GCTRACE_PROCESS_MACHINE_H

#include "model/record.h"
#include "process/process.h"

void machine_describe(const struct process *process, struct machine *machine);
/* Of all its threads since it began; 0 once it has exited. Does not block. */
uint64_t process_cpu_ns(const struct process *process);

#endif
