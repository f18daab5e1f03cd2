/* The system calls that a thread may sleep in, by this CPU's numbers for them. */
#ifndef GCTRACE_ARCH_SYSCALLS_H
#define GCTRACE_ARCH_SYSCALLS_H

#include <stdbool.h>

struct syscall {
	int number;
	const char *name;
	bool on_file; /* its first argument is the descriptor that it waits for */
};

/* NULL for one that is not listed. */
const struct syscall *syscall_numbered(int number);

#endif
