/* What page.js draws. Durations and sizes come in words, as libgctranslate alone makes those. */
#ifndef GCTRACE_REPORT_PAGE_DATA_H
#define GCTRACE_REPORT_PAGE_DATA_H

#include "output/json_value.h"
#include "report/page/timeline.h"
#include "report/target_report.h"

/* Its size is bounded, whatever the log holds. */
json_object *page_target(const struct target_report *target, const struct timeline *timeline);
/* [key, words] for each group of a point. */
json_object *page_causes(void);
/* Printable, and cut if it is long. */
json_object *page_text(const char *text);

#endif
