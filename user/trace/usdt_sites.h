/*
 * libbpf 1.1 gives each USDT site a perf event. The kernel takes a tenth of a second to remove one,
 * and lets no other be attached meanwhile, which is as long as a short process lives. This has
 * libbpf do all else that USDT takes, and hand over the sites for a uprobe_multi link. So it does
 * where the kernel has no cookies.
 */
#ifndef GCTRACE_TRACE_USDT_SITES_H
#define GCTRACE_TRACE_USDT_SITES_H

#include "trace/uprobe.h"

struct usdt_probe {
	const char *path;
	pid_t pid;
	const char *provider;
	const char *name;
	uint64_t cookie;
};

/* Attaches the sites in place of libbpf. False with errno set. */
typedef bool (*sites_fn)(const struct bpf_program *program, const struct uprobe_sites *sites,
			 void *context);

/*
 * Sets `*link` to libbpf's, unless there is none. That has the sites too, if `attach` is NULL;
 * else it must outlast them. False with errno set.
 */
bool usdt_sites_attach(const struct bpf_program *program, const struct usdt_probe *probe,
		       sites_fn attach, void *context, struct bpf_link **link);

#endif
