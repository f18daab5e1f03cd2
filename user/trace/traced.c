#include "trace/traced.h"

#include "base/alarm.h"
#include "base/clock.h"
#include "base/job.h"
#include "process/machine.h"
#include "trace/decode_why.h"
#include "trace/ending.h"
#include "trace/scheduler.h"
#include "trace/open_pauses.h"
#include "trace/stalls.h"

#include <glib-unix.h>
#include <inttypes.h>
#include <string.h>

/* A summary on the way counts the stalls that have been open for this long. */
#define LONG_STALL_NS NS_PER_S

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
	traced->first_cpu_ns = traced->cpu_ns = process_cpu_ns(traced->target->instance->process);
	ending_follow(traced->target);
	traced->open_pauses = open_pauses_new(&traced->backlog, alarm);
	traced->stall_sums = stall_sums_new();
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
	if (!traced->stop_reason)
		stall_sums_report(traced->stall_sums, &traced->backlog);
	if (target_has_execed(traced->target))
		traced_stop(traced, "exec");
}

static void count_sleeps(const struct target *target)
{
	if (target->slot->why_owner && !target->stopped_at_ns)
		scheduler_count_sleeps(target->kernel, target->instance->process);
}

void traced_advance(struct traced *traced)
{
	if (!traced->stop_reason) {
		open_pauses_watch(traced->open_pauses);
		return;
	}
	if (traced->target->stopped_at_ns || (!strcmp(traced->stop_reason, "stopped") &&
					      !open_pauses_last_look(traced->open_pauses)))
		return;
	open_pauses_explain(traced->open_pauses);
	count_sleeps(traced->target);
	target_stop(traced->target);
}

bool traced_can_summarise(struct traced *traced)
{
	summary_look_up_labels(traced->target, &traced->unfinished);
	if (traced->target->stopped_at_ns)
		lookups_all_samples(traced->target->lookups);
	return lookups_settle(traced->target->lookups) != LOOKUPS_PENDING;
}

/* The histograms have only what has ended, and a target that is frozen must not look well. */
static void add_what_is_open(struct traced *traced, struct record *record)
{
	struct summary *summary = &record->summary;
	g_autoptr(GArray) stalls = stalls_open(
		traced->target, ending_time_ns(traced->target, kernel_clock_ns()), LONG_STALL_NS);
	struct explained_pause_event open;

	if (open_pauses_longest(traced->open_pauses, &open)) {
		summary_note_open_pause(record, traced->target, &open.pause);
		summary->stopped_ns.value += open.pause.header.duration_ns;
		summary->current_pause.operation =
			record_text(record, target_name(traced->target, open.pause.operation));
		decode_why(record, &summary->current_pause.why, &open.why, true);
	}
	for (guint i = 0; i < stalls->len; i++)
		summary->stalled_ns.value +=
			g_array_index(stalls, struct stall_event, i).header.duration_ns;
	/* One that ends between the two readings is in neither, and a counter must not fall. */
	traced->stalled_ns = MAX(traced->stalled_ns, summary->stalled_ns.value);
	if (traced->stalled_ns)
		summary->stalled_ns = known(traced->stalled_ns);
}

struct record *traced_summarise(struct traced *traced)
{
	count_sleeps(traced->target);

	struct record *summary = summary_read(traced->target, &traced->unfinished);

	if (!summary->summary.final)
		add_what_is_open(traced, summary);
	summary->summary.dropped_probes = traced->dropped_probes;

	/* The clock of a process that has exited cannot be read. */
	uint64_t cpu_ns =
		process_cpu_ns(traced->target->instance->process) ?: ending_cpu_ns(traced->target);

	traced->cpu_ns = MAX(traced->cpu_ns, cpu_ns);
	summary->summary.cpu_ns = unless_zero(traced->cpu_ns - traced->first_cpu_ns);
	lookups_settle(traced->target->lookups);
	return summary;
}

void traced_stop(struct traced *traced, const char *reason)
{
	if (traced->stop_reason)
		return;
	traced->stop_reason = reason;
	g_clear_handle_id(&traced->exit_watch, g_source_remove);
	traced_advance(traced);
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

		if (!traced->target->stopped_at_ns || traced->grace_job)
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

static void report_unfinished(struct traced *traced)
{
	const struct target *target = traced->target;
	GArray *stalls = stalls_open(target, ending_time_ns(target, target->stopped_at_ns), 1);
	/* An exec is noticed up to a second later, so what it cut off has no known length. */
	bool execed = !strcmp(traced->stop_reason, "exec");

	stall_sums_report(traced->stall_sums, &traced->backlog);
	traced->unfinished.stalls = g_array_set_size(stalls, execed ? 0 : stalls->len);
	for (guint i = 0; i < stalls->len; i++) {
		const struct event_header *stall =
			&g_array_index(stalls, struct stall_event, i).header;

		if (event_wanted(target->slot, stall->duration_ns))
			backlog_add_own(&traced->backlog, stall, sizeof(struct stall_event));
	}
	if (!execed)
		traced->unfinished.pauses = open_pauses_finish(traced->open_pauses);
}

bool traced_can_finish(struct traced *traced)
{
	if (!backlog_has_all(&traced->backlog))
		return false;
	if (!traced->unfinished.stalls)
		report_unfinished(traced);
	return !traced->backlog.waiting.length && traced_can_summarise(traced);
}

void traced_finish(struct traced *traced)
{
	const struct backlog *out = &traced->backlog;
	struct record *detach = record_new(RECORD_DETACH);

	target_stamp(traced->target, detach, traced->target->stopped_at_ns);
	detach->detach.reason = traced->stop_reason;
	if (!strcmp(traced->stop_reason, "exit"))
		ending_describe(traced->target, &detach->detach);

	struct record *summary = traced_summarise(traced);

	summary->summary.oom_killed = detach->detach.oom_killed;
	out->take(detach, out->context);
	out->take(summary, out->context);
}

void traced_free(struct traced *traced, bool reuse_slot)
{
	int failure = traced->grace->failure;

	if (failure)
		say("pid %d: cannot wait for its probes to finish: %s; its slot is not used again",
		    traced_pid(traced), g_strerror(failure));
	open_pauses_free(traced->open_pauses);
	stall_sums_free(traced->stall_sums);
	g_clear_pointer(&traced->unfinished.pauses, g_array_unref);
	g_clear_pointer(&traced->unfinished.stalls, g_array_unref);
	target_free(traced->target, reuse_slot && !failure);
	job_release(traced->grace_job);
	g_free(traced);
}
