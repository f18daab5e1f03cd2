/*
 * Tells from a thread's system calls when it has loaded libraries. A loader
 * maps them all, and then seals the relocated data of each with mprotect(), before their code runs.
 */
#ifndef GCTRACE_INJECT_LOAD_WATCH_H
#define GCTRACE_INJECT_LOAD_WATCH_H

#include <stdbool.h>
#include <sys/types.h>

/* All zeroes is a watch that has ended. */
struct load_watch {
	int syscalls_left;
	enum {
		CALL_OTHER,
		CALL_MAPS_CODE,
		CALL_SEALS
	} call;
	bool new_code;
};

/* Call at an exec. */
void load_watch_start(struct load_watch *watch);
/* Whether the thread should stop at its next system call. */
bool load_watch_active(const struct load_watch *watch);
/* Call at each such stop. True when new libraries are in place. */
bool load_watch_syscall(struct load_watch *watch, pid_t tid);

#endif
