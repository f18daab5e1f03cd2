/* The container and the pod that a process is in, as the names of its cgroups tell. */
#ifndef GCTRACE_PROCESS_CONTAINER_H
#define GCTRACE_PROCESS_CONTAINER_H

#include "model/record.h"

/* Sets a description's ids from the text of /proc/PID/cgroup, which may be NULL. */
void container_identify(const char *cgroups, struct record *record);
/* That, and the names that a Kubernetes node has for those ids: see process/pod_names.h. */
void container_describe(const char *cgroups, struct record *record);

#endif
