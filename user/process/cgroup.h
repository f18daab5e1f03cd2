/* A process's cgroups, v1 or v2, as far as gctrace's own mounts show them. */
#ifndef GCTRACE_PROCESS_CGROUP_H
#define GCTRACE_PROCESS_CGROUP_H

#include "model/record.h"
#include "process/process.h"

/* The tightest limits of its cgroups and their parents. The names are kept by `owner`. */
void cgroup_limits(const struct process *process, struct record *owner, struct limits *limits);
/* The number that /proc/PID/cgroup gives the hierarchy mounted from this device. v2's is 0. */
unsigned int cgroup_hierarchy(dev_t device);

#endif
