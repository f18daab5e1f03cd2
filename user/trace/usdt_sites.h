/*
 * libbpf 1.1 gives each USDT site a perf event. The kernel takes a tenth of a second to remove one,
 * and lets no other be attached meanwhile, which is as long as a short process lives. This has
 * libbpf do all else that USDT takes, and hand over the sites for a uprobe_multi link.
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

/*
 * Returns libbpf's link, or NULL with errno set. For a program that was prepared for uprobe_multi,
 * `*multi_fd` is a second link that holds the sites, and is to be closed first; else it is -1.
 */
struct bpf_link *usdt_sites_attach(const struct bpf_program *program,
				   const struct usdt_probe *probe, int *multi_fd);

#endif
