/* The findings of a target in saved logs, once its summary is chosen. */
#ifndef GCTRACE_REPORT_CONCLUSIONS_H
#define GCTRACE_REPORT_CONCLUSIONS_H

#include "report/coverage.h"

/* A saved summary keeps the findings that it has. Any other gets them from the rules. */
void conclusions_draw(struct coverage *coverage);
/*
 * For a rebuilt summary, which the rules see as `basis`. What no event has comes from `saved`, a
 * summary record of the same time, or is bounded by `wider`, one of more than that. Either may be
 * NULL.
 */
void conclusions_from_events(const struct coverage *coverage, struct record *basis,
			     const struct record *saved, const struct record *wider);
/* Lists every finding that a summary does not have as not checked. */
void conclusions_doubt_the_rest(struct record *summary, const char *reason);

#endif
