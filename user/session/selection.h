/* Which processes are to be traced, and how they are listed and followed. */
#ifndef GCTRACE_SESSION_SELECTION_H
#define GCTRACE_SESSION_SELECTION_H

#include "trace/follower.h"

/* With neither processes nor a cgroup, every process. */
struct selection {
	const GPtrArray *processes; /* struct process */
	bool children;		    /* their descendants too, now and later */
	const char *cgroup;	    /* its folder */
};

/* An array of struct process, or NULL. */
GPtrArray *selection_open_processes(const GArray *pids, struct error *err);

/* Whether new processes can join it, so that the tracer needs `follow_processes`. */
bool selection_can_grow(const struct selection *selection);
/* For one that can. */
struct follower *selection_follow(const struct selection *selection, const struct tracer *tracer,
				  struct follower_sink sink, struct error *err);

/* An array of pid_t, or NULL if they cannot be listed just now. */
GArray *selection_list(const struct selection *selection, struct follower *follower);
/* Whether the pid is that of a named process which has ended, and so a stranger's if anyone's. */
bool selection_has_lost(const struct selection *selection, pid_t pid);

#endif
