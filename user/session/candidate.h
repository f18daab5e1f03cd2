/*
 * What discovery knows of one chosen process, and when it is to be examined next. This is plain
 * data and rules: discovery feeds it events and results, under its lock.
 */
#ifndef GCTRACE_SESSION_CANDIDATE_H
#define GCTRACE_SESSION_CANDIDATE_H

#include "abi/follow.h"
#include "inject/launcher.h"
#include "process/scan.h"
#include "session/examine.h"

#define NEVER G_MAXINT64

/* What has been learnt of an executable file, from the processes that ran it. */
struct program {
	unsigned int runs;
	bool has_runtime;
	bool survives_fork;
	bool is_slow; /* to attach to */
};

enum contents {
	CONTENTS_UNKNOWN,
	CONTENTS_NO_RUNTIME,
	CONTENTS_UNTRACED, /* a runtime */
	CONTENTS_TRACED,
};

/* Times are on g_get_monotonic_time()'s clock. */
struct candidate {
	pid_t pid;
	struct fingerprint fingerprint; /* zeroes until one is taken */
	gint64 changed_at_us;
	uint64_t seen_in_scan;

	uint64_t program;     /* from its last event, or 0 */
	gint64 started_at_us; /* the time of that fork or exec, or 0 */
	enum contents contents;
	bool survives_fork;
	char *reason; /* why it is not traced, once that has been said */

	gint64 due_at_us;
	bool must_examine; /* or else only if its fingerprint has changed by then */
	bool with_worker;
	gint64 begun_at_us;
	bool ended; /* while it was with a worker */

	gint64 held_at_us; /* by the launcher, or 0 */
	bool maybe_loading;
	bool has_result; /* for the launcher */
	enum hold_result result;
};

struct candidate *candidate_new(pid_t pid);
struct candidate *candidate_ref(struct candidate *candidate);
void candidate_unref(void *candidate);

/* Whether its code has not changed for a good while. */
bool candidate_is_settled(const struct candidate *candidate);
/* Says a new reason, or with NULL forgets it. */
void candidate_set_reason(struct candidate *candidate, const char *reason);

/* Makes it due at once. */
void candidate_examine_now(struct candidate *candidate);
/* False if it is the same as the last one. */
bool candidate_take_fingerprint(struct candidate *candidate, const struct fingerprint *now);
/* A fork or an exec. `parent` may be NULL. True if a runtime may be about to start work in it. */
bool candidate_start(struct candidate *candidate, const struct process_event *event, gint64 at_us,
		     const struct candidate *parent, const struct program *program);
/* With `needs_runtime`, having none is a reason that is said. */
void candidate_conclude(struct candidate *candidate, enum outcome outcome,
			const struct examination *found, bool needs_runtime);
/* After each turn with a worker: a young process is soon checked again for new code. */
void candidate_plan_next_check(struct candidate *candidate);

#endif
