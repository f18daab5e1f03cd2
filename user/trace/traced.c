#include "trace/traced.h"

#include "base/alarm.h"
#include "base/clock.h"
#include "base/job.h"
#include "trace/decode.h"

#include <glib-unix.h>
#include <inttypes.h>

struct grace_period {
	const struct kernel *kernel;
	int failure; /* an errno */
};

static gboolean on_exit_of_process(int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED,
				   gpointer traced)
{
	traced_stop(traced, "exit");
	return G_SOURCE_REMOVE;
}

struct traced *traced_new(struct backlog backlog, GSource *alarm)
{
	struct traced *traced = g_new(struct traced, 1);

	*traced =
		(struct traced){ backlog.target, backlog, alarm, .checked_at_ns = monotonic_ns() };
	traced->exit_watch = g_unix_fd_add(process_pidfd(traced->target->instance->process),
					   G_IO_IN, on_exit_of_process, traced);
	return traced;
}

pid_t traced_pid(const struct traced *traced)
{
	return process_pid(traced->target->instance->process);
}

static void check_hit_rate(struct traced *traced, uint64_t limit)
{
	uint64_t hits = traced->target->slot->hits, now_ns = monotonic_ns();
	uint64_t rate = (hits - traced->checked_hits) * NS_PER_S / (now_ns - traced->checked_at_ns);

	if (now_ns - traced->checked_at_ns < TRACED_CHECK_EVERY_MS * NS_PER_MS / 2)
		return;
	traced->checked_hits = hits;
	traced->checked_at_ns = now_ns;
	if (!limit || rate <= limit || !target_drop_optional_probes(traced->target))
		return;
	traced->dropped_probes = true;
	say("pid %d: probes fired %" PRIu64 " times a second, above the limit of %" PRIu64
	    "; its optional probes are detached, and its pauses are still traced",
	    traced_pid(traced), rate, limit);
}

void traced_check(struct traced *traced, uint64_t max_hits_per_s)
{
	check_hit_rate(traced, max_hits_per_s);
	if (target_has_execed(traced->target))
		traced_stop(traced, "exec");
}

bool traced_can_summarise(struct traced *traced)
{
	decode_look_up_labels(traced->target);
	return lookups_settle(traced->target->lookups) != LOOKUPS_PENDING;
}

struct record *traced_summarise(struct traced *traced)
{
	struct record *summary = decode_summary(traced->target);

	lookups_settle(traced->target->lookups);
	return summary;
}

void traced_stop(struct traced *traced, const char *reason)
{
	if (traced->stop_reason)
		return;
	target_stop(traced->target);
	traced->stop_reason = reason;
	g_clear_handle_id(&traced->exit_watch, g_source_remove);
	alarm_ring(traced->alarm);
}

static void wait_for_programs(void *data)
{
	struct grace_period *grace = data;

	grace->failure = kernel_wait_for_programs(grace->kernel);
}

void traced_begin_grace_period(const GPtrArray *all)
{
	struct grace_period *grace = NULL;
	struct job *job = NULL;

	for (guint i = 0; i < all->len; i++) {
		struct traced *traced = all->pdata[i];

		if (!traced->stop_reason || traced->grace_job)
			continue;
		if (!job) {
			grace = g_new0(struct grace_period, 1);
			grace->kernel = traced->target->kernel;
			job = job_start(wait_for_programs, grace, g_free, traced->alarm);
		}
		traced->grace_job = job_ref(job);
		traced->grace = grace;
	}
	g_clear_pointer(&job, job_release);
}

bool traced_grace_period_is_over(const struct traced *traced)
{
	return traced->grace_job && job_is_done(traced->grace_job);
}

bool traced_can_finish(struct traced *traced)
{
	return backlog_has_all(&traced->backlog) && !traced->backlog.waiting.length &&
	       traced_can_summarise(traced);
}

void traced_finish(struct traced *traced)
{
	const struct backlog *out = &traced->backlog;
	struct record *detach = record_new(RECORD_DETACH);

	target_stamp(traced->target, detach, traced->target->stopped_at_ns);
	detach->detach.reason = traced->stop_reason;
	out->take(detach, out->context);
	out->take(traced_summarise(traced), out->context);
}

void traced_free(struct traced *traced, bool reuse_slot)
{
	int failure = traced->grace->failure;

	if (failure)
		say("pid %d: cannot wait for its probes to finish: %s; its slot is not used again",
		    traced_pid(traced), g_strerror(failure));
	target_free(traced->target, reuse_slot && !failure);
	job_release(traced->grace_job);
	g_free(traced);
}
