/*
 * Internal to discovery: its state, and the table of candidates that the main loop, the scanner and
 * the workers share. Call these functions with the lock held.
 */
#ifndef GCTRACE_SESSION_CANDIDATES_H
#define GCTRACE_SESSION_CANDIDATES_H

#include "session/candidate.h"
#include "session/missed.h"
#include "session/selection.h"

enum pool {
	POOL_QUICK, /* for processes that have just started */
	POOL_SLOW,
	POOL_COUNT
};

struct discovery {
	struct tracer *tracer;
	struct selection selection;
	struct launcher *launcher; /* or NULL */
	struct follower *follower; /* NULL if the selection cannot grow */
	GSource *alarm;
	GThread *scanner;
	GThreadPool *workers[POOL_COUNT];
	bool could_not_scan;
	uint64_t lost_at_last_list;

	GMutex lock;
	GCond changed;
	uint64_t scan;
	bool has_scanned;
	GHashTable *candidates; /* by pid */
	GHashTable *scheduled;	/* the set of those that are due some time, or have a result */
	GPtrArray *in_progress; /* those that a worker has begun on */
	GHashTable *programs;	/* struct program, by an event's `program` */
	struct missed missed;
	bool stopping;
};

/* NULL if there is none. */
struct candidate *candidates_find(const struct discovery *discovery, pid_t pid);
/* It counts as seen in this scan. */
struct candidate *candidates_find_or_add(struct discovery *discovery, pid_t pid);
/* What is known of an event's `program`. The pointer is good until the next call. */
struct program *candidates_program(struct discovery *discovery, uint64_t key);
/* Call after each change to a candidate's `due_at_us` or `has_result`. */
void candidates_schedule(struct discovery *discovery, struct candidate *candidate);
/* For one that has ended, once no worker has it. */
void candidates_count_if_missed(struct discovery *discovery, const struct candidate *candidate);
void candidates_forget(struct discovery *discovery, struct candidate *candidate);

#endif
