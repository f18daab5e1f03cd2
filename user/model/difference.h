/* What happened between two summaries of one target, each of which counts from the attach. */
#ifndef GCTRACE_MODEL_DIFFERENCE_H
#define GCTRACE_MODEL_DIFFERENCE_H

#include "model/record.h"

/*
 * A new summary record with no findings. It borrows from `later`, which must outlive it.
 *
 * Counts, sums and buckets are exact. A summary keeps only the longest of the whole run, so a
 * maximum that did not grow is an upper bound, and a longest wait that did not is left out. So are
 * the rankings, which list only their first rows.
 */
struct record *summaries_subtract(const struct record *later, const struct record *earlier);

#endif
