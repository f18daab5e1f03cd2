/*
 * The attached probes of one probe set. The kernel takes tens of milliseconds to remove each link,
 * so they are closed side by side, in the background. Any thread may attach and close.
 */
#ifndef GCTRACE_TRACE_LINKS_H
#define GCTRACE_TRACE_LINKS_H

#include "trace/kernel.h"

struct links;

/* All of the set or, with NULL, none of it. */
struct links *links_attach(const struct kernel *kernel, const struct probe_set *set, pid_t pid,
			   uint32_t target, struct error *err);
void links_close(struct links *links);
/* Returns once all that were closed are gone. Call it before the kernel object is unloaded. */
void links_wait(void);

#endif
