/*
 * A struct why splits the time of a pause, or of all in a summary, into causes. These total and
 * rank them, for the formats, the findings and the report.
 */
#ifndef GCTRACE_MODEL_WHY_H
#define GCTRACE_MODEL_WHY_H

#include "model/record.h"

uint64_t why_total_ns(const struct why *why);
/* Fills in the causes that took any time, largest first, and returns their number. */
size_t why_rank(const struct why *why, enum gctrace_delay ranked[GCTRACE_DELAY_COUNT]);
/* Sets the verdict, which `record` keeps. */
void why_set_verdict(struct record *record, struct why *why);
/* The longest wait of one cause, or NULL. */
const struct long_wait *why_wait(const struct why *why, enum gctrace_delay cause);
/* A copy whose strings `record` keeps. */
struct long_wait why_copy_wait(struct record *record, const struct long_wait *wait);
/* The thread that the pause mostly waited for, or NULL if that was the collector's own work. */
const char *why_awaited_thread(const struct why *why);

/* Adds to the total of one holder of the CPU. `record` keeps its name. */
void why_add_holder(struct record *record, struct why *why, const struct cpu_holder *holder);
/* The same for all the holders in `more`. */
void why_add_holders(struct record *record, struct why *why, const struct why *more);
/* Sorts the holders, keeps the first few, and names the first in the wait for a CPU. */
void why_rank_holders(struct why *why);

/* The sum of its `kernel_ns`. */
uint64_t why_kernel_ns(const struct why *why);
/* Adds the times and faults of `more`. */
void why_add_sums(struct why *why, const struct why *more);
/* Raises a summary's `why_max_ns` and `kernel_max_ns` to those of one pause. */
void why_keep_longest(struct summary *summary, const struct why *pause);

#endif
