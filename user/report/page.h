/* The report as one HTML page that needs no other file. */
#ifndef GCTRACE_REPORT_PAGE_H
#define GCTRACE_REPORT_PAGE_H

#include <glib.h>

/* Appends under 5 MB. The accounts are a closed ledger's, with timelines. */
void page_html(const GPtrArray *accounts, const GPtrArray *warnings, GString *out);

#endif
