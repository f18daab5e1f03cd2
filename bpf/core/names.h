/* Copies of a target's strings, keyed by content, so that a name outlives the target. */
#ifndef GCTRACE_BPF_CORE_NAMES_H
#define GCTRACE_BPF_CORE_NAMES_H

#include "core/target.h"

/*
 * Copies a NUL-terminated string from the target, to outlive it, and stores its name in *name.
 * A string that is unreadable, too long or past the quota is counted as lost and has no name.
 */
int name_intern(struct target_slot *target, __u64 address, __u64 *name);

#endif
