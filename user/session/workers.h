/* Internal to discovery: the threads that examine candidates and attach to them. */
#ifndef GCTRACE_SESSION_WORKERS_H
#define GCTRACE_SESSION_WORKERS_H

#include "session/candidates.h"

/* Makes the pools. */
void workers_start(struct discovery *discovery);
/* Has a candidate examined. Call it with the lock held. */
void workers_give(struct discovery *discovery, struct candidate *candidate);
/* Adds a thread for each that is slow, and gives up on a process that hangs one. */
void workers_replace_slow(struct discovery *discovery);

#endif
