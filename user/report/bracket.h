/* Of one target's summary records, those around a range. Their difference says what lay between. */
#ifndef GCTRACE_REPORT_BRACKET_H
#define GCTRACE_REPORT_BRACKET_H

#include "report/range.h"

/* Zeroed at first. Any of them may be NULL. */
struct bracket {
	struct record *before; /* the latest up to the range's begin */
	struct record *first_inside;
	struct record *last_inside;
	struct record *after; /* the earliest from its end on */
};

/* The summaries are only lent, and may come in any order. */
void bracket_add(struct bracket *bracket, struct range range, const struct record *summary);
void bracket_clear(struct bracket *bracket);

/*
 * A summary with no findings of the stretch between two of them, or between the attach and one,
 * that fits the range best. NULL if there is none. The bracket must outlive it.
 */
struct record *bracket_difference(const struct bracket *bracket, struct range range);
/* So many pauses are known to have ended inside the range. */
uint64_t bracket_pauses_inside(const struct bracket *bracket);

/* The stretch that a summary counts. */
struct range range_of_summary(const struct record *summary);
uint64_t pauses_in(const struct record *summary);

#endif
