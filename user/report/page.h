/* The report as one HTML page that needs no other file. */
#ifndef GCTRACE_REPORT_PAGE_H
#define GCTRACE_REPORT_PAGE_H

#include <glib.h>

/* Appends under 5 MB. The targets are a closed report's, with timelines. */
void page_html(const GPtrArray *targets, const GPtrArray *warnings, GString *out);

#endif
