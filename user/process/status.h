/*
 * A process's user, pid and signal handlers, from /proc/PID/status, and paths as it sees them.
 * Loading an agent needs these, to check that it is safe and to act as that user.
 */
#ifndef GCTRACE_PROCESS_STATUS_H
#define GCTRACE_PROCESS_STATUS_H

#include "process/process.h"

struct process_status {
	uid_t uid; /* effective, as gctrace sees them */
	gid_t gid;
	pid_t own_pid; /* in its own PID namespace */
	bool stopped;
	uint64_t caught_signals; /* bit 0 is signal 1 */
};

bool process_status(const struct process *process, struct process_status *out, struct error *err);

/* An O_PATH descriptor for a path inside the process's own root, or -1 with errno set. */
int process_locate(const struct process *process, const char *path, int flags);

#endif
