/*
 * The points of the HTML page's charts, and its list of the worst pauses, for one target. Points
 * are thinned as they come, so memory is bounded however long the log is.
 */
#ifndef GCTRACE_REPORT_PAGE_TIMELINE_H
#define GCTRACE_REPORT_PAGE_TIMELINE_H

#include "model/record.h"

/* The group of a pause that has no explanation. */
#define NO_CAUSE GCTRACE_DELAY_COUNT

struct point {
	uint64_t time_ns;
	uint64_t value;	 /* a pause's length, or the heap after a collection */
	uint64_t before; /* the heap before it */
	uint32_t group;	 /* a pause's main cause */
};

/* When it is full, only the largest point of each group in each slot of time stays. */
struct series {
	GArray *points;
	uint64_t seen;
	uint64_t slot_ns; /* 0 while every point is there */
};

struct worst_pause {
	struct point point;
	struct record *record;
	GPtrArray *collections; /* the records that its `collections` point into */
	/* Set at the close, in the words of a live run, and printable. */
	char *event;
	char *explanation;
	char *details;
};

struct timeline {
	struct series pauses;
	struct series heap;
	GPtrArray *worst; /* longest first */
};

struct timeline *timeline_new(void);
void timeline_free(struct timeline *timeline);

/* The more `targets` there are to share a page, the less each keeps. */
void timeline_add(struct timeline *timeline, const struct record *event, size_t targets);
/* Leaves each series in order of time and within its share, and describes the worst pauses. */
void timeline_close(struct timeline *timeline, size_t targets);

#endif
