/*
 * Internal to discovery: the thread that lists the chosen processes again and again, to find the
 * changes that no event tells of.
 */
#ifndef GCTRACE_SESSION_SCANNER_H
#define GCTRACE_SESSION_SCANNER_H

#include "session/candidates.h"

/* It runs until discovery is stopping. */
GThread *scanner_start(struct discovery *discovery);

#endif
