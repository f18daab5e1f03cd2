/*
 * The kernel's news of the chosen processes: each fork, exec and exit, from the hooks of
 * bpf/core/follow.bpf.c. The tracer must have been made with `follow_processes`.
 */
#ifndef GCTRACE_TRACE_FOLLOWER_H
#define GCTRACE_TRACE_FOLLOWER_H

#include "abi/follow.h"
#include "trace/tracer.h"

struct follower;

struct follower_sink {
	/* In the main loop, in order. `at_us` is on g_get_monotonic_time()'s clock. */
	void (*event)(const struct process_event *event, gint64 at_us, void *context);
	void *context;
	bool at_once; /* or else in batches, a millisecond or two apart, which costs less */
};

struct follower *follower_new(const struct tracer *tracer, enum follow_mode mode,
			      struct follower_sink sink, struct error *err);
/* Hands over the events that wait. */
void follower_drain(struct follower *follower);
/* Before the tracer is freed. */
void follower_free(struct follower *follower);

/* The rest are for any thread. */

/* With FOLLOW_CGROUP. Call it again from time to time: a cgroup that is made anew has a new id. */
void follower_choose_cgroup(struct follower *follower, const char *folder);
/* With FOLLOW_DESCENDANTS. Those that it already has are followed from the next list on. */
bool follower_choose_process(struct follower *follower, const struct process *process,
			     struct error *err);
/* The chosen processes and their descendants, as pid_t; or NULL. It visits every task. */
GArray *follower_list(const struct follower *follower);
/* How many events the kernel had no room for. */
uint64_t follower_lost(const struct follower *follower);

#endif
