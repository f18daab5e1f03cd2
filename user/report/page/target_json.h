/* What the page says of a target as a whole. Its size is bounded, whatever the log holds. */
#ifndef GCTRACE_REPORT_PAGE_TARGET_JSON_H
#define GCTRACE_REPORT_PAGE_TARGET_JSON_H

#include "output/json_value.h"
#include "report/target_report.h"

/* Who it is and its headline figures; and under "report", packed, its findings and tables. */
json_object *target_json(const struct target_report *target);

#endif
