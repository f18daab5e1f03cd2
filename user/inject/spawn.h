/*
 * Forks and execs the command of `gctrace -- COMMAND`, as the user who called sudo. It is attached
 * with ptrace before its exec, so that the launcher sees all that it does.
 */
#ifndef GCTRACE_INJECT_SPAWN_H
#define GCTRACE_INJECT_SPAWN_H

#include "base/error.h"

#include <signal.h>
#include <sys/types.h>

/* What gctrace was given and has had to change. The command gets it back. */
struct signal_state {
	sigset_t mask;
	struct sigaction on_child;
};

/*
 * Returns the pid of a child that is stopped at its exec, with that stop still to be waited for.
 * Returns -1 with errno set to the exec's error, or to 0 if something else failed.
 */
pid_t spawn_seized(char *const argv[], const struct signal_state *signals, struct error *err);

#endif
