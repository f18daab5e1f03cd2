/* Acting with a target's own rights, so that it cannot turn root's against the machine. */
#ifndef GCTRACE_INJECT_AS_USER_H
#define GCTRACE_INJECT_AS_USER_H

#include "process/status.h"

/*
 * Calls `action` with the effective user and group of `owner` and no other groups, and waits for
 * it. Both return false with errno set if they fail. gctrace's other threads keep their ids.
 */
bool as_user(const struct process_status *owner, bool (*action)(void *data), void *data);

#endif
