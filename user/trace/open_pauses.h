/*
 * A target's pauses that have not ended. No event comes from them, so this looks at the maps and at
 * the runtime: about once a second, to tell of one that has lasted that long, and at the end of the
 * trace, to report those that are left as unfinished.
 */
#ifndef GCTRACE_TRACE_OPEN_PAUSES_H
#define GCTRACE_TRACE_OPEN_PAUSES_H

#include "trace/backlog.h"

struct open_pauses;

/* Its events go to `backlog`, which must outlive it. `alarm` rings when it has a step to take. */
struct open_pauses *open_pauses_new(struct backlog *backlog, GSource *alarm);
/* Five times a second from now on. Some runtimes have no probe at the start of a pause. */
void open_pauses_look_often(struct open_pauses *pauses);
void open_pauses_free(struct open_pauses *pauses);

/* Call it several times a second while the target is live. */
void open_pauses_watch(struct open_pauses *pauses);
/* The longest, if it has been open for a second. */
bool open_pauses_longest(struct open_pauses *pauses, struct explained_pause_event *out);
/* How long the longest has been open, however short that is; or 0. */
uint64_t open_pauses_longest_ns(const struct open_pauses *pauses);

/* The trace is to end while the process runs on. Call it until it returns true. */
bool open_pauses_last_look(struct open_pauses *pauses);
/* Just before target_stop(): the hooks follow only a target that is live. */
void open_pauses_explain(struct open_pauses *pauses);
/*
 * Once none of its programs can be running. Passes on those that are still open, and returns them
 * as an array of struct explained_pause_event.
 */
GArray *open_pauses_finish(struct open_pauses *pauses);

#endif
