/* What a summary says that it could not see, so that its zeros are not taken for good news. */
#ifndef GCTRACE_MODEL_UNSEEN_H
#define GCTRACE_MODEL_UNSEEN_H

#include "model/record.h"

/* The name of a feature for stalls is this, or begins with it. */
#define STALL_FEATURES "stalls"
#define INCREMENTAL_MARKING_FEATURE "incremental_marking"
#define PAUSE_AT_ATTACH_FEATURE "pause_at_attach"

/* Adds a feature that its target lacks to a summary, if that leaves its totals in doubt. */
void unseen_add(struct record *record, const char *feature, const char *reason);
bool unseen_has_stalls(const struct summary *summary);

#endif
