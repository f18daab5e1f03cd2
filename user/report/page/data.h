/* The JSON that the page's script reads, and how the page's room is shared among its parts. */
#ifndef GCTRACE_REPORT_PAGE_DATA_H
#define GCTRACE_REPORT_PAGE_DATA_H

#include "report/page/timeline.h"

/* At most `room` bytes of it. The timeline is used up. `comparisons` may be NULL. */
json_object *page_data(struct timeline *timeline, const GPtrArray *targets,
		       const GPtrArray *comparisons, const GPtrArray *warnings, size_t room);

#endif
