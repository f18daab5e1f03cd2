#include "session/candidate.h"

#define MS_US G_TIME_SPAN_MILLISECOND
#define SECOND_US G_TIME_SPAN_SECOND
#define SETTLED_AFTER_US (10 * SECOND_US)
/* From this age on, the scans are frequent enough. */
#define YOUNG_FOR_US (800 * MS_US)
#define RETRY_SOON_US (5 * SECOND_US)
#define RETRY_LATER_US (60 * SECOND_US)
/* Most processes have no runtime and end within this time, and then they cost nothing. */
#define UNLIKELY_AFTER_US (10 * MS_US)
/* A program counts as one of those once it has run this often with no runtime found. */
#define RUNS_TO_LEARN_FROM 8
/* A fork that makes no worker is nearly always followed by an exec. */
#define UNLIKELY_FORK_AFTER_US (40 * MS_US)

struct candidate *candidate_new(pid_t pid)
{
	struct candidate *candidate = g_atomic_rc_box_new0(struct candidate);

	candidate->pid = pid;
	candidate->due_at_us = NEVER;
	return candidate;
}

struct candidate *candidate_ref(struct candidate *candidate)
{
	return g_atomic_rc_box_acquire(candidate);
}

static void candidate_clear(gpointer candidate)
{
	g_free(((struct candidate *)candidate)->reason);
}

void candidate_unref(void *candidate)
{
	g_atomic_rc_box_release_full(candidate, candidate_clear);
}

bool candidate_is_settled(const struct candidate *candidate)
{
	return g_get_monotonic_time() - candidate->changed_at_us > SETTLED_AFTER_US;
}

void candidate_set_reason(struct candidate *candidate, const char *reason)
{
	if (reason && g_strcmp0(reason, candidate->reason) != 0)
		say("pid %d: not traced: %s", candidate->pid, reason);
	g_free(candidate->reason);
	candidate->reason = g_strdup(reason);
}

static void examine_at(struct candidate *candidate, gint64 at_us)
{
	candidate->due_at_us = MIN(candidate->due_at_us, at_us);
	candidate->must_examine = true;
}

void candidate_examine_now(struct candidate *candidate)
{
	examine_at(candidate, 0);
}

bool candidate_take_fingerprint(struct candidate *candidate, const struct fingerprint *now)
{
	bool changed = candidate->fingerprint.code != now->code;

	candidate->fingerprint = *now;
	if (changed)
		candidate->changed_at_us = g_get_monotonic_time();
	return changed;
}

bool candidate_start(struct candidate *candidate, const struct process_event *event, gint64 at_us,
		     const struct candidate *parent, const struct program *program)
{
	bool is_exec = event->change == PROCESS_EXEC;
	bool is_worker = event->change == PROCESS_FORK &&
			 (program->survives_fork || (parent && parent->survives_fork));
	gint64 delay_us = is_worker ? 0 : UNLIKELY_FORK_AFTER_US;

	candidate->program = event->program;
	candidate->started_at_us = candidate->changed_at_us = at_us;
	if (candidate->begun_at_us > at_us) /* a scan or the launcher was quicker */
		return false;
	candidate->has_result = false;
	candidate->survives_fork = is_worker;
	if (is_exec) {
		candidate->contents = program->has_runtime ? CONTENTS_UNTRACED : CONTENTS_UNKNOWN;
		delay_us = program->has_runtime || program->runs <= RUNS_TO_LEARN_FROM
				   ? 0
				   : UNLIKELY_AFTER_US;
	} else if (is_worker) {
		candidate->contents = CONTENTS_UNTRACED;
	} else {
		candidate->contents = parent && parent->contents != CONTENTS_UNKNOWN
					      ? CONTENTS_NO_RUNTIME
					      : CONTENTS_UNKNOWN;
	}
	examine_at(candidate, candidate->held_at_us ? 0 : at_us + delay_us);
	return is_exec || is_worker;
}

/* The longer it has been since `since_us`, the longer until the next look. */
static gint64 backed_off_us(gint64 since_us)
{
	gint64 now_us = g_get_monotonic_time();

	return now_us + CLAMP((now_us - since_us) / 4, MS_US, YOUNG_FOR_US / 2);
}

static void set_result(struct candidate *candidate, enum outcome outcome)
{
	bool is_done = outcome != OUTCOME_STARTING && outcome != OUTCOME_NO_RUNTIME;

	if (!is_done && candidate->held_at_us > candidate->begun_at_us)
		return; /* it is due again */
	candidate->has_result = true;
	candidate->result = HOLD_DONE;
	if (!is_done)
		candidate->result = outcome == OUTCOME_STARTING ? HOLD_STARTING : HOLD_NO_RUNTIME;
}

static void set_contents(struct candidate *candidate, enum outcome outcome,
			 const struct examination *found)
{
	candidate->survives_fork |= found->survives_fork;
	if (found->is_traced)
		candidate->contents = CONTENTS_TRACED;
	else if (found->has_runtime && candidate->contents != CONTENTS_TRACED)
		candidate->contents = CONTENTS_UNTRACED;
	else if (outcome == OUTCOME_NO_RUNTIME && candidate->contents != CONTENTS_TRACED)
		candidate->contents = CONTENTS_NO_RUNTIME;
}

void candidate_conclude(struct candidate *candidate, enum outcome outcome,
			const struct examination *found, bool needs_runtime)
{
	gint64 now_us = g_get_monotonic_time();
	bool settled = candidate_is_settled(candidate);
	const char *reason = found->err.text;

	set_contents(candidate, outcome, found);
	set_result(candidate, outcome);
	if (outcome == OUTCOME_STARTING && !settled) {
		examine_at(candidate, backed_off_us(candidate->changed_at_us));
		reason = NULL;
	} else if (outcome == OUTCOME_STARTING || outcome == OUTCOME_NO_ROOM) {
		examine_at(candidate, now_us + RETRY_SOON_US);
	} else if (outcome == OUTCOME_FAILED) {
		examine_at(candidate, now_us + (settled ? RETRY_LATER_US : RETRY_SOON_US));
	} else if (outcome == OUTCOME_GONE) {
		examine_at(candidate, now_us + RETRY_SOON_US); /* if a scan still finds it */
		reason = NULL;
	} else if (outcome == OUTCOME_TRACED || !needs_runtime) {
		reason = NULL;
	}
	candidate_set_reason(candidate, reason);
}

void candidate_plan_next_check(struct candidate *candidate)
{
	if (candidate->due_at_us == NEVER &&
	    g_get_monotonic_time() - candidate->started_at_us < YOUNG_FOR_US)
		candidate->due_at_us = backed_off_us(candidate->started_at_us) + 2 * MS_US;
}
