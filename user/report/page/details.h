/*
 * All that the page can tell of single events: causes, phases, stacks. There is not room for that
 * of every event in a long log, so each target keeps its longest of each kind, and all get turns.
 */
#ifndef GCTRACE_REPORT_PAGE_DETAILS_H
#define GCTRACE_REPORT_PAGE_DETAILS_H

#include "output/json_value.h"
#include "report/page/series.h"

enum event_kind {
	EVENT_PAUSE,
	EVENT_STALL,
	EVENT_CYCLE, /* a collection that no pause holds */
	EVENT_KINDS
};

struct details;

struct details *details_new(void);
void details_free(struct details *details);

/* False if it would be dropped, so that it need not be described. */
bool details_want(const struct details *details, enum event_kind kind, const struct sample *event);
/* Releases `description`. */
void details_add(struct details *details, enum event_kind kind, const struct sample *event,
		 json_object *description);

/*
 * As many as fit in `room` bytes: for each kind, a list of chunks. A chunk is its first row in that
 * kind's series, and a packed object of descriptions, keyed by their distance from that row.
 * `places` is what the series were arranged by.
 */
json_object *details_json(struct details *details, const struct series series[EVENT_KINDS],
			  const int *places, size_t room);

#endif
