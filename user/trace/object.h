/*
 * Chooses between the two builds of bpf/ (see bpf/core/compat.h), and loads one. Each is tried in
 * turn, so a kernel with any mix of features gets the best that it takes.
 */
#ifndef GCTRACE_TRACE_OBJECT_H
#define GCTRACE_TRACE_OBJECT_H

#include "runtime/runtime.h"
#include "trace/kernel_config.h"

#include <bpf/libbpf.h>

/* What the loaded programs do without. */
struct object_limits {
	bool portable;
	struct error no_why; /* the reason, if explanations were asked for and cannot be had */
};

struct object {
	struct bpf_object *libbpf;
	struct object_limits limits;
	bool why;   /* the scheduler hooks are loaded */
	bool multi; /* the probes' programs are for uprobe_multi links, and not for perf events */
	bool has_cookies;
	struct target_slot quotas;
};

/* GCTRACE_BPF=portable leaves the usual build out. The caller closes `libbpf`, which may be NULL.
 */
bool object_load(struct object *object, const struct kernel_config *config, struct error *err);

/* Runs a TASK_PROGRAM of the portable build once. Returns its result, or a negative errno. */
int object_run(int program_fd, pid_t pid, pid_t tid);

/* Lists what is lacking as unavailable. */
void object_limits_apply(const struct object_limits *limits, struct plan *plan);

#endif
