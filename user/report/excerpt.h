/*
 * One target's summary for a range of time. It is rebuilt from the events in the range, or, where
 * the log leaves events out, is the difference of the summary records around it.
 */
#ifndef GCTRACE_REPORT_EXCERPT_H
#define GCTRACE_REPORT_EXCERPT_H

#include "report/coverage.h"
#include "report/range.h"

struct excerpt *excerpt_new(struct range range);
void excerpt_free(struct excerpt *excerpt);

/* Takes each record of the target but its attach, lent, and whether it belongs to the range. */
void excerpt_add(struct excerpt *excerpt, const struct record *record, bool is_chosen);
/*
 * Sets the target's summary with its findings, its notes, first_ns and last_ns. False if the logs
 * say nothing of the target in the range.
 */
bool excerpt_summarise(struct coverage *coverage, bool rebuild);

#endif
