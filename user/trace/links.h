/*
 * The attached probes of one probe set. The kernel takes tens of milliseconds to remove each link,
 * so they are closed side by side, in the background. Any thread may attach and close.
 */
#ifndef GCTRACE_TRACE_LINKS_H
#define GCTRACE_TRACE_LINKS_H

#include "trace/kernel.h"

struct links;

/* At most how many descriptors the links of a plan hold. */
unsigned int links_descriptors(const struct kernel *kernel, const struct plan *plan);
/* All of the set or, with NULL and errno set, none of it. */
struct links *links_attach(const struct kernel *kernel, const struct probe_set *set, pid_t pid,
			   uint32_t target, struct error *err);
void links_close(struct links *links);
/*
 * Returns once all that were closed are gone, or at the shutdown's deadline. Any that are left at
 * the exit pass to a child process, which ends when the kernel has removed them.
 */
void links_wait(void);
bool links_are_gone(void);

#endif
