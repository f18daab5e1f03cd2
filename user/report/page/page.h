/* The report as one HTML page that needs no other file. */
#ifndef GCTRACE_REPORT_PAGE_H
#define GCTRACE_REPORT_PAGE_H

#include "output/output.h"

typedef struct page page_t;

struct page *page_new(void);
/* After the report that has its output. */
void page_free(struct page *page);

/* For a report's joined records. Closing it leaves the page as it is. */
struct output *page_output(struct page *page);
/*
 * Appends under 5 MB; call it once. The targets are that report's, once it is closed.
 * `comparisons` has the records of --compare, or is NULL.
 */
void page_html(struct page *page, const GPtrArray *targets, const GPtrArray *comparisons,
	       const GPtrArray *warnings, GString *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(page_t, page_free)

#endif
