/*
 * Whether a file is the one behind a process's mapping, where paths and inode numbers cannot tell.
 * Two mappings of one file share their pages of memory, which /proc/PID/pagemap shows.
 */
#ifndef GCTRACE_PROCESS_PAGE_IDENTITY_H
#define GCTRACE_PROCESS_PAGE_IDENTITY_H

#include "process/mappings.h"

enum page_identity {
	PAGES_UNKNOWN,
	PAGES_DIFFER,
	/* Without CAP_SYS_ADMIN, this says only that some process has the file's page mapped. */
	PAGES_SAME,
};

/* Reads a little of the process's code, and so may block. */
enum page_identity page_identity(const struct process *process, const struct mapping *mapping,
				 int fd);

#endif
