/* With -p alone, the work may be done in children of the process, which are not traced. */
#ifndef GCTRACE_SESSION_CHILDREN_H
#define GCTRACE_SESSION_CHILDREN_H

#include <glib.h>

/* Enough unless a child hangs. At the end of a trace, it must leave time for the exit. */
#define CHILDREN_PATIENCE_US (2 * G_TIME_SPAN_SECOND)
#define CHILDREN_PATIENCE_AT_EXIT_US (300 * G_TIME_SPAN_MILLISECOND)

/*
 * Says which of these processes have descendants with a runtime, other than each other. Reading
 * those can hang, so it goes on in the background after `patience_us`.
 */
void children_mention(const GArray *pids, gint64 patience_us);

#endif
