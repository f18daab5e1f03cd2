/*
 * A series in about three bytes a row, for web/data/series.js. Each field is a column, and each
 * byte of a column is deflated on its own, since like bytes compress best.
 */
#ifndef GCTRACE_REPORT_PAGE_COLUMNS_H
#define GCTRACE_REPORT_PAGE_COLUMNS_H

#include "output/json_value.h"
#include "report/page/series.h"

/*
 * Sorted rows of `targets` targets, in at most `room` bytes. Times are in microseconds and values
 * exact if that takes a third of the room. Otherwise values have `digits` digits, and times are in
 * milliseconds or tens of them. If that is still too much, the series is thinned.
 */
json_object *series_json(struct series *series, size_t targets, unsigned int digits, size_t room);

/* The nearest number that has only `digits` significant digits. */
uint64_t rounded_to(unsigned int digits, uint64_t value);

#endif
