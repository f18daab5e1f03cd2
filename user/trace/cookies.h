/*
 * A cookie tells a program which probe fired, and for which target. A kernel before Linux 5.15 has
 * none. There each probe gets a small program of its own, which leaves the cookie in a per-CPU
 * value and jumps to the real one. Such a kernel runs the two with preemption off.
 */
#ifndef GCTRACE_TRACE_COOKIES_H
#define GCTRACE_TRACE_COOKIES_H

#include "trace/uprobe.h"

#include <glib.h>

struct cookies;

/* Whether the kernel has its own. */
bool cookies_work(void);

/* For the probes' programs in a loaded portable object. NULL with errno set. */
struct cookies *cookies_new(const struct bpf_object *object);
/* No jump reaches its program after this. */
void cookies_free(struct cookies *cookies);

/* Adds a perf event's descriptor to `fds` for each site. False with errno set, after some of them.
 */
bool cookies_attach(const struct cookies *cookies, const struct bpf_program *program,
		    const struct uprobe_sites *sites, GArray *fds);

#endif
