/* What the page keeps of a log's events as they pass, in bounded memory. */
#ifndef GCTRACE_REPORT_PAGE_TIMELINE_H
#define GCTRACE_REPORT_PAGE_TIMELINE_H

#include "model/record.h"
#include "report/page/details.h"
#include "report/page/names.h"

/* In a key, for a pause that has no explanation and for all that is no pause. */
#define NO_CAUSE GCTRACE_DELAY_COUNT
/* In place of a cause, for a stall that is a sum of waits and so no stretch of time. */
#define SUM_OF_WAITS (NO_CAUSE + 1)

struct timeline {
	struct series events[EVENT_KINDS];
	/* Keyed by the JSON name of a figure, or by "pool " and a pool's name. */
	struct series heap;
	struct details *details;
	struct names *names;
	GHashTable *targets; /* their numbers in the series */
};

void timeline_init(struct timeline *timeline);
void timeline_clear(struct timeline *timeline);

/* Takes any record, and keeps those that it has a use for. */
void timeline_add(struct timeline *timeline, const struct record *record);
/* Numbers the targets from 0, as they come. */
uint16_t timeline_target(struct timeline *timeline, uint64_t pid, uint64_t id);

#endif
