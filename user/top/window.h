/*
 * A target's figures for the last minute. A summary counts from the attach, and after an hour its
 * sums would hide a new incident. So this keeps a few earlier sums, and subtracts one.
 */
#ifndef GCTRACE_TOP_WINDOW_H
#define GCTRACE_TOP_WINDOW_H

#include "base/clock.h"
#include "model/headline.h"

/* It covers this much, and less than a step more. */
#define WINDOW_NS (60 * NS_PER_S)
#define WINDOW_STEP_NS (10 * NS_PER_S)

/* Zeroed at first. */
struct window {
	GQueue earlier; /* summary records that hold only the sums, oldest first */
};

/* Takes each summary in turn. The live set and the finding are the summary's own. */
struct headline window_advance(struct window *window, const struct record *attach,
			       const struct record *summary);
void window_clear(struct window *window);

#endif
