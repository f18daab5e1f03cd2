/*
 * There are two ways to attach a uprobe: a perf event for each site, or from Linux 6.6 one
 * uprobe_multi link for many, which is far quicker to remove. libbpf 1.1 lacks the second, so it is
 * here, with trials that tell which of them this kernel has.
 */
#ifndef GCTRACE_TRACE_UPROBE_H
#define GCTRACE_TRACE_UPROBE_H

#include "base/error.h"

#include <bpf/libbpf.h>

/* Only where its pid filter covers every thread. GCTRACE_ATTACH=perf makes it say no. */
bool uprobe_multi_works(void);
bool uprobe_perf_works(struct error *err);

/* Before it is loaded. The program can then be attached in no other way. */
void uprobe_prepare_for_multi(struct bpf_program *program);
bool uprobe_is_for_multi(const struct bpf_program *program);

struct uprobe_sites {
	const char *path;
	pid_t pid;
	uint32_t count;
	const uint64_t *file_offsets;
	const uint64_t *cookies;
	const uint64_t *semaphore_offsets; /* optional; 0 for a site that has none */
};

/* A link's descriptor, or -1 with errno set. */
int uprobe_multi_attach(int program_fd, const struct uprobe_sites *sites);
/* The same for a perf event on one of the sites. It has no cookie. */
int uprobe_perf_attach(int program_fd, const struct uprobe_sites *sites, uint32_t index);

#endif
