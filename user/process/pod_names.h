/*
 * The Kubernetes names of a container, from the names of the kubelet's log files on the node. No
 * file is opened but the folders, and the API server is not asked.
 *
 *   /var/log/containers/POD_NAMESPACE_CONTAINER-ID.log, a link that is made just after the
 *       container has started, to
 *   /var/log/pods/NAMESPACE_POD_UID/CONTAINER/RESTARTS.log, whose pod folder is made before.
 *
 * They are looked for under gctrace's own root, and under /host, where `kubectl debug node` mounts
 * the node's.
 */
#ifndef GCTRACE_PROCESS_POD_NAMES_H
#define GCTRACE_PROCESS_POD_NAMES_H

#include "model/record.h"

/* Sets those names in a description's `kubernetes` that the node has now. It waits for the disk. */
void pod_names_find(struct record *record);
/* The same, for a node whose root is at this path alone. */
void pod_names_find_in(const char *root, struct record *record);
/* Whether it is a pod's container whose names are not all known, so that a later look may help. */
bool pod_names_are_missing(const struct description *about);

#endif
