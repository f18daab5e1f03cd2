/* The figures and findings of a `comparison` record, from the summaries of two runs. */
#ifndef GCTRACE_MODEL_COMPARISON_H
#define GCTRACE_MODEL_COMPARISON_H

#include "model/record.h"

/* In the order of a record's `changes`. */
enum change_kind {
	CHANGE_TRACED,
	CHANGE_STOPPED,
	CHANGE_STALLED,
	CHANGE_PAUSE_RATE,
	CHANGE_PAUSE_P50,
	CHANGE_PAUSE_P99,
	CHANGE_PAUSE_MAX,
	CHANGE_ALLOCATION_RATE,
	CHANGE_LIVE_SET,
	CHANGE_HEAP_LIMIT,
	CHANGE_KINDS
};

/* The `change` of a finding. */
#define FINDING_CAME "came"
#define FINDING_WENT "went"
#define FINDING_STAYED "stayed"
#define FINDING_UNKNOWN "unknown" /* one run has it, and the other could not check it */

/* Sets the `changes` and `findings` from two summary records. Either may be NULL. */
void comparison_fill(struct record *record, const struct record *before,
		     const struct record *after);

/* CHANGE_KINDS if its name is not known. */
enum change_kind change_kind_of(const struct change *change);
/* False if only one of the runs has the program. */
bool comparison_is_paired(const struct comparison *comparison);

#endif
