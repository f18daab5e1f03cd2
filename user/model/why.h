/*
 * A struct why splits the time of a pause, or of all in a summary, into causes. These total and
 * rank them, for the formats, the advice and the report.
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

#endif
