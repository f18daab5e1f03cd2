/* What logs hold, so that a choice that finds nothing can be answered with what there is. */
#ifndef GCTRACE_REPORT_CONTENTS_H
#define GCTRACE_REPORT_CONTENTS_H

#include "report/range.h"

struct contents {
	struct range span;	  /* not from an attach, which every rotated file repeats */
	struct range chosen_span; /* the same for the pids that were chosen */
	GTree *commands;	  /* by pid; NULL where it is not known */
	GArray *silent_pids; /* of uint64_t: attached, for all that is known, but with no record */
};

void contents_init(struct contents *contents);
void contents_clear(struct contents *contents);
void contents_add(struct contents *contents, const struct record *record, bool is_of_chosen_pid);

bool contents_have_pid(const struct contents *contents, uint64_t pid);
/* "pid 4242 (Shop), from A to B". Free with g_free(). */
char *contents_text(const struct contents *contents);

/* `pids` is an array of pid_t. */
bool pids_have(const GArray *pids, uint64_t pid);

#endif
