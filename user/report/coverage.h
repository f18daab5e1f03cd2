/*
 * How much of one target's trace the given logs hold. That decides whether a saved summary record
 * is true to them, or whether the summary must be rebuilt from their events.
 */
#ifndef GCTRACE_REPORT_COVERAGE_H
#define GCTRACE_REPORT_COVERAGE_H

#include "report/rebuild.h"
#include "report/target_report.h"

struct coverage {
	struct target_report target; /* first, so that it leads back here */
	struct record *saved;	     /* the latest summary record */
	struct rebuild *rebuild;     /* NULL once a final summary has made it needless */
	struct record *counts;	     /* what it had counted by then: see rebuild_counts() */
	struct excerpt *excerpt;     /* with a range: see excerpt.h. `rebuild` is then of that */
	struct record *reported;     /* a summary that an earlier report made of some range */
	bool needs_rebuild;	     /* even if there is a final summary */
	bool is_announced;	     /* the report's outputs have had a record of it */
	bool detached;
	uint64_t detach_ns;
	bool oom_killed;
	bool is_rebuilt; /* the target's summary is from events */
	bool is_whole;	 /* and those are all since the attach */
	bool has_ranked_events;

	uint64_t pauses;
	uint64_t first_pause_ns;
	uint64_t events_end_ns;
	uint64_t last_pause_ns; /* its begin */
	uint64_t last_pause_duration_ns;
	uint64_t long_pause_ns;	   /* the begin of the latest that lasted a second */
	struct record *open_pause; /* the latest such record */
	uint64_t collections;
	uint64_t lowest_gc_id;
	uint64_t highest_gc_id;
	bool has_domains;
};

/* The latest `open_pause` as an unfinished pause, if nothing says that it ended; else NULL. */
struct record *coverage_unended_pause(struct coverage *coverage);
/* Sets the target's summary, notes and first_ns. */
void coverage_choose_summary(struct coverage *coverage, bool rebuild);

/* The rest are the parts of that which a range needs too. */

struct filters coverage_filters(const struct coverage *coverage);
/* Only a summary can vouch for that: each file of a rotated set has the same attach record. */
bool coverage_holds_every_pause(const struct coverage *coverage);
/* Sets the target's summary to that of its events, over the time from first_ns to last_ns. */
void coverage_rebuild(struct coverage *coverage);
void coverage_note_short_events(struct coverage *coverage);
void coverage_note_missing_ids(struct coverage *coverage, uint64_t lowest, uint64_t highest,
			       uint64_t missing);
void coverage_note_filters(struct coverage *coverage);

#endif
