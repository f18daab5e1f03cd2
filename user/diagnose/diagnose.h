/*
 * Records in, findings out. The rules read a target's `attach` record and one summary, and nothing
 * else, so that a trace, `serve` and a report of a saved log agree.
 */
#ifndef GCTRACE_DIAGNOSE_DIAGNOSE_H
#define GCTRACE_DIAGNOSE_DIAGNOSE_H

#include "diagnose/totals.h"

/*
 * Adds what holds for `summary` to the `findings` and `unchecked` of the summary record `into`,
 * which may be the same one. `attach` is NULL if a log lacks it.
 */
void diagnose(const struct record *attach, const struct record *summary, struct record *into);
/* The same for the time since an earlier summary, which had these totals. */
void diagnose_since(const struct record *attach, const struct record *summary,
		    const struct totals *earlier, struct record *into);
/* For a diagnosed summary that was made from events alone: adds what it cannot rule out. */
void diagnose_note_missing_delays(struct record *summary);
/* Adds the findings that were passed over as symptoms of those that a diagnosed summary has. */
void diagnose_note_symptoms(struct record *summary);

/* The id of each finding that there is a rule for, and NULL after the last. */
const char *diagnose_id(size_t index);

#endif
