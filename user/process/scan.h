/*
 * How gctrace lists processes, and notices that one is new or has loaded code. It reads only
 * files in /proc and cgroups that never wait for the process, its memory or its disks.
 */
#ifndef GCTRACE_PROCESS_SCAN_H
#define GCTRACE_PROCESS_SCAN_H

#include "process/process.h"

struct fingerprint {
	uint64_t identity; /* differs for a successor with the same pid */
	uint64_t code;	   /* changes with an exec, and when a library is loaded */
};

/* False if the process has gone, or is a kernel thread. */
bool scan_fingerprint(pid_t pid, struct fingerprint *out);
bool scan_is_same_process(pid_t pid, uint64_t identity);

/* A cgroup's folder, from that or from its name in /proc/PID/cgroup; or NULL. Use g_free(). */
char *scan_find_cgroup(const char *path_or_name, struct error *err);
/* The processes in a cgroup and below it, as an array of pid_t. */
GArray *scan_cgroup(const char *folder);
/* Its children, theirs and so on, nearest first. None if /proc is another PID namespace's. */
GArray *scan_descendants(pid_t ancestor);

/* Fails if the pids in /proc are not those that gctrace's system calls take. */
bool scan_check_proc(struct error *err);
/* The same answer, which is looked up only once. */
bool scan_proc_is_own(void);

#endif
