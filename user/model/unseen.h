/* What a summary says that it could not see, so that its zeros are not taken for good news. */
#ifndef GCTRACE_MODEL_UNSEEN_H
#define GCTRACE_MODEL_UNSEEN_H

#include "model/record.h"

/* The name of a feature for stalls is this, or begins with it. */
#define STALL_FEATURES "stalls"
#define INCREMENTAL_MARKING_FEATURE "incremental_marking"
#define PAUSE_AT_ATTACH_FEATURE "pause_at_attach"

/* What a summary with `dropped_probes` lacks, besides those that it lists. */
extern const struct unavailable unseen_after_drop;

/* Adds a feature that its target lacks to a summary, if that leaves its totals in doubt. */
void unseen_add(struct record *record, const char *feature, const char *reason);
/* Whether its target may be in a pause that began before the attach, and cannot be seen. */
bool unseen_may_be_paused(const struct summary *summary);
/* Whether a kind of stall cannot be seen in its target, or no longer can. */
bool unseen_has_stalls(const struct summary *summary);

#endif
