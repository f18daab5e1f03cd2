/* Two runs side by side, in the words that the text has. */
#ifndef GCTRACE_REPORT_PAGE_COMPARISON_JSON_H
#define GCTRACE_REPORT_PAGE_COMPARISON_JSON_H

#include "output/json_value.h"

/* The first of the `comparison` records, as many as fit in `room` bytes. */
json_object *comparisons_json(const GPtrArray *comparisons, size_t room);

#endif
