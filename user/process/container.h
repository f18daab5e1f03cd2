/* The container and the pod that a process is in, as the names of its cgroups tell. */
#ifndef GCTRACE_PROCESS_CONTAINER_H
#define GCTRACE_PROCESS_CONTAINER_H

#include "model/record.h"

/* Sets a description's `container_id` and `pod_uid` from the text of /proc/PID/cgroup, or NULL. */
void container_describe(const char *cgroups, struct record *record);

#endif
