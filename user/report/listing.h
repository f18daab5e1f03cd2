/*
 * The events of a report, in order of their begin. Files come in any order, so the events wait in a
 * temporary file, and only their times and places are kept in memory.
 */
#ifndef GCTRACE_REPORT_LISTING_H
#define GCTRACE_REPORT_LISTING_H

#include "base/error.h"
#include "output/output.h"

typedef struct listing listing_t;

/* It leaves out what a live trace with that --slower-than would. */
struct listing *listing_new(uint64_t slower_than_ns, struct error *err);
/* After the report that has its output. */
void listing_free(struct listing *listing);

/* For a report's joined records. Closing it leaves the listing as it is. */
struct output *listing_output(struct listing *listing);
/* Once that report is closed. */
bool listing_sort(struct listing *listing, struct error *err);
/* Whether there is anything to list of that target. */
bool listing_has_target(const struct listing *listing, uint64_t target);
/*
 * The records of the next event, joined: a pause comes after its collections. They last until the
 * next call. NULL after the last event.
 */
const GPtrArray *listing_next(struct listing *listing);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(listing_t, listing_free)

#endif
