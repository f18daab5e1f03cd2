/*
 * A target's summary, from the maps: all that has been counted since the attach. It may miss a
 * name, so call lookups_settle() after either function, and try again if they are pending.
 */
#ifndef GCTRACE_TRACE_SUMMARY_H
#define GCTRACE_TRACE_SUMMARY_H

#include "abi/events.h"
#include "trace/target.h"

/* What had not ended when the trace did. Both are NULL until then. */
struct unfinished {
	GArray *pauses; /* struct explained_pause_event */
	GArray *stalls; /* struct stall_event */
};

/* Asks for the names that a summary would need. */
void summary_look_up_labels(struct target *target, const struct unfinished *unfinished);
struct record *summary_read(struct target *target, const struct unfinished *unfinished);
/* Adds a pause that is open, or was at the end, to `current_pause_ns` and the time traced. */
void summary_note_open_pause(struct record *record, const struct target *target,
			     const struct pause_event *pause);

#endif
