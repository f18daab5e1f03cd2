/* Records in the Trace Event Format, which Perfetto and chrome://tracing open. */
#ifndef GCTRACE_REPORT_TRACE_EVENTS_H
#define GCTRACE_REPORT_TRACE_EVENTS_H

#include "output/output.h"

#include <stdio.h>

/* The document is whole once the output is closed. The caller checks and closes the file. */
struct output *trace_events_new(FILE *file);

#endif
