/*
 * The life of a live target in the main loop. It is stopped by its exit, by an exec or by the
 * tracer. It then waits for a grace period, after which none of its BPF programs can be running,
 * and for its last events and names. Only then is it finished, and its slot free for another.
 */
#ifndef GCTRACE_TRACE_TRACED_H
#define GCTRACE_TRACE_TRACED_H

#include "trace/backlog.h"
#include "trace/summary.h"

struct grace_period;

struct traced {
	struct target *target;
	struct backlog backlog;
	GSource *alarm;
	guint exit_watch;
	uint64_t checked_hits;
	uint64_t checked_at_ns;
	bool dropped_probes;
	struct open_pauses *open_pauses;
	struct stall_sums *stall_sums;
	uint64_t stalled_ns; /* in the latest summary */
	/* The CPU time of its process: at the attach, and at the latest look. */
	uint64_t first_cpu_ns;
	uint64_t cpu_ns;

	const char *stop_reason; /* NULL while it is live */
	struct job *grace_job;
	const struct grace_period *grace; /* the job's */
	struct unfinished unfinished;
};

/* Takes the backlog's target over. `alarm` rings when there may be a step to take. */
struct traced *traced_new(struct backlog backlog, GSource *alarm);
pid_t traced_pid(const struct traced *traced);

#define TRACED_CHECK_EVERY_MS 1000
/*
 * Stops it if it has called exec, drops its optional probes above a rate that is not 0, and passes
 * on the sums of its short stalls.
 */
void traced_check(struct traced *traced, uint64_t max_hits_per_s);

/* Takes its next steps. Call it several times a second, and when the alarm rings. */
void traced_advance(struct traced *traced);

/* False while a name is being looked up. */
bool traced_can_summarise(struct traced *traced);
struct record *traced_summarise(struct traced *traced);

void traced_stop(struct traced *traced, const char *reason);
/* Begins one grace period for those of the array that are stopped and have none yet. */
void traced_begin_grace_period(const GPtrArray *all);
bool traced_grace_period_is_over(const struct traced *traced);
/* After that: whether its last events are out, and its summary can be made. */
bool traced_can_finish(struct traced *traced);
/* Passes on its `detach` record and its final summary. */
void traced_finish(struct traced *traced);
void traced_free(struct traced *traced, bool reuse_slot);

#endif
