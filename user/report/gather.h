/* Fills a target's struct coverage from its records, which may come in any order. */
#ifndef GCTRACE_REPORT_GATHER_H
#define GCTRACE_REPORT_GATHER_H

#include "report/coverage.h"
#include "report/range.h"

/* For the target of that record. `range` and `rebuild` are the report's options. */
struct coverage *coverage_new(const struct record *record, const struct range *range, bool rebuild);
void coverage_free(struct coverage *coverage);

/* The record is only lent. Only a chosen event counts in a rebuilt summary. */
void coverage_add(struct coverage *coverage, const struct record *record, bool is_chosen);
/* After the last record, and before a summary is chosen. */
void coverage_finish(struct coverage *coverage, const struct range *range);

#endif
