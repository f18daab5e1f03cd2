/* A process's cgroups, v1 or v2, as far as gctrace's own mounts show them. */
#ifndef GCTRACE_TARGET_CGROUP_H
#define GCTRACE_TARGET_CGROUP_H

#include "record.h"
#include "target/process.h"

/* The tightest limits of its cgroups and their parents. The names are kept by `owner`. */
void cgroup_limits(const struct process *process, struct record *owner, struct limits *limits);

#endif
