/* The description of one pause, stall or collection, which web/panel/ shows. */
#ifndef GCTRACE_REPORT_PAGE_EVENT_JSON_H
#define GCTRACE_REPORT_PAGE_EVENT_JSON_H

#include "model/record.h"
#include "report/page/names.h"

json_object *event_json(const struct record *event, struct names *names);

/* These are parts of a summary too. Each is NULL if there is nothing to say. */
json_object *maybe_json(struct maybe value);
/* [cause, ns] for each cause that took any time, longest first. */
json_object *causes_json(const struct why *why);
json_object *evacuation_json(const struct maybe *figures);

/* So that the text format wraps nothing: the browser does that. */
#define UNLIMITED_WIDTH 100000

#endif
