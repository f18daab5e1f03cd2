#include "session/discovery.h"

#include "base/alarm.h"
#include "base/shutdown.h"
#include "base/thread.h"
#include "runtime/plan_why.h"
#include "session/scanner.h"
#include "session/workers.h"

#include <malloc.h>
#include <sys/resource.h>

/* An older process is past its start, and its pid may be another's. */
#define CATCH_WITHIN_US (G_TIME_SPAN_SECOND / 4)
#define STOP_WAIT_US G_TIME_SPAN_SECOND

/* False if there is nothing more to schedule it for. */
static bool advance(struct discovery *discovery, struct candidate *candidate, gint64 now_us)
{
	if (candidate->has_result) {
		/* A worker sets it, launcher or none, a moment before it schedules the candidate.
		 */
		if (discovery->launcher)
			launcher_resume(discovery->launcher, candidate->pid, candidate->result);
		candidate->has_result = false;
		candidate->held_at_us = 0;
	}
	if (candidate->with_worker || candidate->due_at_us == NEVER)
		return false;
	if (candidate->due_at_us > now_us)
		return true;
	candidate->due_at_us = NEVER;
	workers_give(discovery, candidate);
	return false;
}

static gboolean on_alarm(gpointer data)
{
	struct discovery *discovery = data;

	HOLD(&discovery->lock);
	gint64 now_us = g_get_monotonic_time(), next_us = NEVER;
	GHashTableIter iterator;
	gpointer each;

	g_hash_table_iter_init(&iterator, discovery->scheduled);
	while (g_hash_table_iter_next(&iterator, &each, NULL)) {
		if (advance(discovery, each, now_us))
			next_us = MIN(next_us, ((struct candidate *)each)->due_at_us);
		else
			g_hash_table_iter_remove(&iterator);
	}
	if (next_us != NEVER)
		alarm_set(discovery->alarm, next_us);
	return G_SOURCE_CONTINUE;
}

static void on_event(const struct process_event *event, gint64 at_us, void *context)
{
	struct discovery *discovery = context;

	HOLD(&discovery->lock);
	struct candidate *candidate = candidates_find(discovery, event->pid);

	if (event->change == PROCESS_EXIT) {
		if (candidate)
			candidates_forget(discovery, candidate);
		return;
	}

	struct program *program = candidates_program(discovery, event->program);

	program->runs += event->change == PROCESS_EXEC;
	candidate = candidates_find_or_add(discovery, event->pid);
	if (candidate_start(candidate, event, at_us, candidates_find(discovery, event->parent),
			    program) &&
	    discovery->launcher && g_get_monotonic_time() - at_us < CATCH_WITHIN_US &&
	    launcher_catch(discovery->launcher, event->pid) && !candidate->held_at_us)
		candidate->due_at_us = NEVER; /* until it is held */
	candidates_schedule(discovery, candidate);
}

void discovery_hold(struct discovery *discovery, pid_t pid, bool maybe_loading)
{
	HOLD(&discovery->lock);
	struct candidate *candidate = candidates_find_or_add(discovery, pid);

	candidate->held_at_us = g_get_monotonic_time();
	candidate->maybe_loading = maybe_loading;
	candidate->has_result = false;
	candidate_examine_now(candidate);
	candidates_schedule(discovery, candidate);
}

void discovery_recheck(struct discovery *discovery, pid_t pid)
{
	HOLD(&discovery->lock);
	struct candidate *candidate = candidates_find(discovery, pid);

	if (candidate) {
		candidate_examine_now(candidate);
		candidates_schedule(discovery, candidate);
	}
}

void discovery_prepare(const struct trace_options *options)
{
	struct rlimit files;
	struct plan *plan = plan_new();

	/* Each target holds a descriptor or two for each probe. */
	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	/* Otherwise each thread would keep a heap of its own. */
	mallopt(M_ARENA_MAX, 1);
	/* The first plan looks at the kernel, which two threads must not do at once. */
	if (options->why)
		plan_why(plan);
	plan_free(plan);
}

struct discovery *discovery_start(struct tracer *tracer, const struct selection *selection,
				  struct launcher *launcher, struct error *err)
{
	g_autofree struct discovery *discovery = g_new0(struct discovery, 1);
	struct follower_sink sink = { on_event, discovery, launcher != NULL };

	if (selection_can_grow(selection) &&
	    !(discovery->follower = selection_follow(selection, tracer, sink, err)))
		return NULL;
	discovery->tracer = tracer;
	discovery->selection = *selection;
	discovery->launcher = launcher;
	discovery->alarm = alarm_new(on_alarm, discovery);
	discovery->candidates = g_hash_table_new_full(NULL, NULL, NULL, candidate_unref);
	discovery->scheduled = g_hash_table_new(NULL, NULL);
	discovery->programs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	discovery->in_progress = g_ptr_array_new();
	workers_start(discovery);
	discovery->scanner = scanner_start(discovery);
	return g_steal_pointer(&discovery);
}

static bool wait_for_workers(struct discovery *discovery)
{
	HOLD(&discovery->lock);
	gint64 deadline_us = g_get_monotonic_time() + STOP_WAIT_US;

	discovery->stopping = true;
	g_cond_broadcast(&discovery->changed);
	while (discovery->in_progress->len && !shutdown_is_past(SHUTDOWN_DISCOVERY_MS) &&
	       g_get_monotonic_time() < deadline_us)
		shutdown_cond_wait(&discovery->changed, &discovery->lock);
	return !discovery->in_progress->len;
}

/* A worker that was not waited for still looks at it, as its turn ends. */
static void forget_launcher(struct discovery *discovery)
{
	HOLD(&discovery->lock);

	discovery->launcher = NULL;
}

bool discovery_stop(struct discovery *discovery, struct missed *missed)
{
	bool idle = wait_for_workers(discovery);

	g_thread_join(discovery->scanner);
	forget_launcher(discovery);
	for (int pool = 0; idle && pool < POOL_COUNT; pool++)
		g_thread_pool_free(discovery->workers[pool], FALSE, TRUE);
	if (discovery->follower)
		follower_drain(discovery->follower);
	if (missed)
		*missed = discovery_missed(discovery);
	if (!idle)
		return false;
	g_clear_pointer(&discovery->follower, follower_free);
	alarm_free(discovery->alarm);
	g_hash_table_unref(discovery->programs);
	g_hash_table_unref(discovery->scheduled);
	g_hash_table_unref(discovery->candidates);
	g_ptr_array_unref(discovery->in_progress);
	g_free(discovery);
	return true;
}

unsigned int discovery_process_count(struct discovery *discovery)
{
	HOLD(&discovery->lock);

	return MAX(g_hash_table_size(discovery->candidates), !discovery->has_scanned);
}

struct missed discovery_missed(struct discovery *discovery)
{
	HOLD(&discovery->lock);

	if (discovery->follower)
		discovery->missed.lost_events = follower_lost(discovery->follower);
	return discovery->missed;
}

unsigned int discovery_each_untraced(struct discovery *discovery,
				     void (*visit)(pid_t pid, const char *reason, void *context),
				     void *context)
{
	HOLD(&discovery->lock);
	unsigned int count = 0;
	GHashTableIter iterator;
	gpointer value;

	g_hash_table_iter_init(&iterator, discovery->candidates);
	while (g_hash_table_iter_next(&iterator, NULL, &value)) {
		const struct candidate *candidate = value;

		count += candidate->reason != NULL;
		if (candidate->reason && visit)
			visit(candidate->pid, candidate->reason, context);
	}
	return count;
}
