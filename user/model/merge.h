/* Adds up the summaries of several targets, and says which of two is worse. */
#ifndef GCTRACE_MODEL_MERGE_H
#define GCTRACE_MODEL_MERGE_H

#include "model/record.h"

/*
 * A new summary record that shares no memory with either, and is bounded in size however often it
 * is merged again. It has no target or pid, and the worst finding of each id.
 */
struct record *summaries_merge(const struct record *first, const struct record *second);

/* What the program lost: the time stopped and stalled. The larger, the worse. */
uint64_t summary_cost_ns(const struct summary *summary);

#endif
