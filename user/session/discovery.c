#include "session/discovery.h"

#include "base/alarm.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/shutdown.h"
#include "base/thread.h"
#include "runtime/plan_why.h"
#include "session/candidate.h"
#include "session/main_call.h"

#include <malloc.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define SECOND_US G_TIME_SPAN_SECOND
#define SCAN_EVERY_US (400 * G_TIME_SPAN_MILLISECOND)
/* A process whose code has not changed for a while is looked at in every third scan. */
#define SETTLED_SCANS 3
/* A fork during the first list of descendants can slip past it. */
#define SCANS_THAT_LIST 2
/* One worker in each pool keeps one set of symbol tables in memory, unless it takes this long. */
#define SLOW_AFTER_US (SECOND_US / 2)
#define HUNG_AFTER_US (5 * SECOND_US)
#define MAX_WORKERS 256
/* A program whose attach takes this much CPU time would keep short-lived processes waiting. */
#define SLOW_PROGRAM_NS (20 * NS_PER_MS)
#define MAX_PROGRAMS 4096
/* An older process is past its start, and its pid may be another's. */
#define CATCH_WITHIN_US (SECOND_US / 4)
#define STOP_WAIT_US SECOND_US
#define DESCRIPTORS_TO_SCAN 2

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

/* The functions from here to the workers' are called with the lock held. */

static struct candidate *find(const struct discovery *discovery, pid_t pid)
{
	return g_hash_table_lookup(discovery->candidates, GINT_TO_POINTER(pid));
}

static struct candidate *find_or_add(struct discovery *discovery, pid_t pid)
{
	struct candidate *candidate = find(discovery, pid);

	if (!candidate) {
		candidate = candidate_new(pid);
		g_hash_table_insert(discovery->candidates, GINT_TO_POINTER(pid), candidate);
	}
	candidate->seen_in_scan = discovery->scan;
	return candidate;
}

static struct program *program_for(struct discovery *discovery, uint64_t key)
{
	struct program *program = g_hash_table_lookup(discovery->programs, GSIZE_TO_POINTER(key));

	if (program)
		return program;
	if (g_hash_table_size(discovery->programs) >= MAX_PROGRAMS)
		g_hash_table_remove_all(discovery->programs);
	program = g_new0(struct program, 1);
	g_hash_table_insert(discovery->programs, GSIZE_TO_POINTER(key), program);
	return program;
}

/* Call after each change to a candidate's `due_at_us` or `has_result`. */
static void schedule(struct discovery *discovery, struct candidate *candidate)
{
	candidate->has_result &= discovery->launcher != NULL;
	if (candidate->ended || (candidate->due_at_us == NEVER && !candidate->has_result))
		return;
	g_hash_table_add(discovery->scheduled, candidate);

	gint64 at_us = candidate->has_result ? 0 : candidate->due_at_us;

	if (!alarm_is_set(discovery->alarm) || at_us < g_source_get_ready_time(discovery->alarm))
		alarm_set(discovery->alarm, at_us);
}

static void count_if_missed(struct discovery *discovery, const struct candidate *candidate)
{
	discovery->missed.with_runtime += candidate->contents == CONTENTS_UNTRACED;
	discovery->missed.unexamined +=
		candidate->contents == CONTENTS_UNKNOWN && candidate->started_at_us;
}

static void forget(struct discovery *discovery, struct candidate *candidate)
{
	candidate->ended = true;
	if (!candidate->with_worker)
		count_if_missed(discovery, candidate);
	g_hash_table_remove(discovery->scheduled, candidate);
	g_hash_table_remove(discovery->candidates, GINT_TO_POINTER(candidate->pid));
}

static enum pool pool_for(struct discovery *discovery, const struct candidate *candidate)
{
	bool is_new = candidate->held_at_us || candidate->program;

	return is_new && !program_for(discovery, candidate->program)->is_slow ? POOL_QUICK
									      : POOL_SLOW;
}

/* False if there is nothing more to schedule it for. */
static bool advance(struct discovery *discovery, struct candidate *candidate, gint64 now_us)
{
	if (candidate->has_result) {
		launcher_resume(discovery->launcher, candidate->pid, candidate->result);
		candidate->has_result = false;
		candidate->held_at_us = 0;
	}
	if (candidate->with_worker || candidate->due_at_us == NEVER)
		return false;
	if (candidate->due_at_us > now_us)
		return true;
	candidate->due_at_us = NEVER;
	candidate->with_worker = true;
	g_thread_pool_push(discovery->workers[pool_for(discovery, candidate)],
			   candidate_ref(candidate), NULL);
	return false;
}

/* ---- The workers ---- */

static uint64_t thread_cpu_ns(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return (uint64_t)used.tv_sec * NS_PER_S + (uint64_t)used.tv_nsec;
}

/* False if it need not be examined. */
static bool begin(struct discovery *discovery, struct candidate *candidate,
		  struct examination *examination)
{
	struct fingerprint now = { 0 };
	bool alive = scan_fingerprint(candidate->pid, &now);

	HOLD(&discovery->lock);
	uint64_t identity = candidate->fingerprint.identity ?: now.identity;
	bool changed =
		alive && identity == now.identity && candidate_take_fingerprint(candidate, &now);

	if (discovery->stopping || candidate->ended || !(changed || candidate->must_examine))
		return false;
	candidate->must_examine = false;
	candidate->due_at_us = NEVER;
	candidate->begun_at_us = g_get_monotonic_time();
	examination->identity = identity;
	examination->wait_for_loader =
		candidate->held_at_us ? candidate->maybe_loading : !candidate_is_settled(candidate);
	g_ptr_array_add(discovery->in_progress, candidate);
	return true;
}

static void conclude(struct discovery *discovery, struct candidate *candidate, enum outcome outcome,
		     const struct examination *found, uint64_t cpu_ns)
{
	HOLD(&discovery->lock);

	/* After an exec meanwhile, this tells nothing of the new program. */
	if (candidate->started_at_us > candidate->begun_at_us)
		return;
	candidate_conclude(candidate, outcome, found, !discovery->follower);
	if (candidate->program) {
		struct program *program = program_for(discovery, candidate->program);

		program->has_runtime |= found->has_runtime;
		program->survives_fork |= found->survives_fork;
		if (found->is_traced && cpu_ns > SLOW_PROGRAM_NS)
			program->is_slow = true;
	}
}

static void end_turn(struct discovery *discovery, struct candidate *candidate)
{
	HOLD(&discovery->lock);

	candidate->with_worker = false;
	if (candidate->ended)
		count_if_missed(discovery, candidate);
	candidate_plan_next_check(candidate);
	schedule(discovery, candidate);
	if (g_ptr_array_remove_fast(discovery->in_progress, candidate) && discovery->stopping)
		g_cond_broadcast(&discovery->changed);
}

static void drain_events(void *follower)
{
	follower_drain(follower);
}

static void work(gpointer data, gpointer context)
{
	struct discovery *discovery = context;
	struct candidate *candidate = data;
	struct examination examination = { .pid = candidate->pid };

	if (begin(discovery, candidate, &examination)) {
		uint64_t before_ns = thread_cpu_ns();
		enum outcome outcome = examine(discovery->tracer, &examination);

		/* An exec makes an attach fail, and is no fault to report. */
		if (outcome == OUTCOME_FAILED && discovery->follower)
			main_call(drain_events, discovery->follower);
		conclude(discovery, candidate, outcome, &examination, thread_cpu_ns() - before_ns);
	}
	end_turn(discovery, candidate);
	candidate_unref(candidate);
}

/* ---- The main loop ---- */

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
	struct candidate *candidate = find(discovery, event->pid);

	if (event->change == PROCESS_EXIT) {
		if (candidate)
			forget(discovery, candidate);
		return;
	}

	struct program *program = program_for(discovery, event->program);

	program->runs += event->change == PROCESS_EXEC;
	candidate = find_or_add(discovery, event->pid);
	if (candidate_start(candidate, event, at_us, find(discovery, event->parent), program) &&
	    discovery->launcher && g_get_monotonic_time() - at_us < CATCH_WITHIN_US &&
	    launcher_catch(discovery->launcher, event->pid) && !candidate->held_at_us)
		candidate->due_at_us = NEVER; /* until it is held */
	schedule(discovery, candidate);
}

void discovery_hold(struct discovery *discovery, pid_t pid, bool maybe_loading)
{
	HOLD(&discovery->lock);
	struct candidate *candidate = find_or_add(discovery, pid);

	candidate->held_at_us = g_get_monotonic_time();
	candidate->maybe_loading = maybe_loading;
	candidate->has_result = false;
	candidate_examine_now(candidate);
	schedule(discovery, candidate);
}

void discovery_recheck(struct discovery *discovery, pid_t pid)
{
	HOLD(&discovery->lock);
	struct candidate *candidate = find(discovery, pid);

	if (candidate) {
		candidate_examine_now(candidate);
		schedule(discovery, candidate);
	}
}

/* ---- The scanner ---- */

static bool needs_fingerprint(struct discovery *discovery, pid_t pid)
{
	HOLD(&discovery->lock);
	struct candidate *candidate = find(discovery, pid);

	if (candidate)
		candidate->seen_in_scan = discovery->scan;
	return !candidate || (discovery->scan + pid) % SETTLED_SCANS == 0 ||
	       !candidate_is_settled(candidate);
}

/* A kernel thread or a zombie has no fingerprint, and is never due. */
static void take_fingerprint(struct discovery *discovery, pid_t pid)
{
	struct fingerprint now = { 0 };
	bool alive = scan_fingerprint(pid, &now) && !selection_has_lost(&discovery->selection, pid);

	HOLD(&discovery->lock);
	struct candidate *candidate = find(discovery, pid);

	/* Descendants are not listed anew, so this is how one is dropped that has no exit to come.
	 */
	if (!alive && discovery->selection.children) {
		if (candidate)
			candidate->seen_in_scan = discovery->scan - 1;
		return;
	}
	if (candidate && alive && !candidate->held_at_us && candidate->fingerprint.identity &&
	    candidate->fingerprint.identity != now.identity)
		forget(discovery, candidate);
	candidate = find_or_add(discovery, pid);
	if (alive && candidate_take_fingerprint(candidate, &now)) {
		candidate_examine_now(candidate);
		schedule(discovery, candidate);
	}
}

/* Begins a scan. Returns those that the last one saw, and those that events have added. */
static GArray *known_pids(struct discovery *discovery)
{
	HOLD(&discovery->lock);
	GArray *pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	GHashTableIter iterator;
	gpointer value;

	g_hash_table_iter_init(&iterator, discovery->candidates);
	while (g_hash_table_iter_next(&iterator, NULL, &value)) {
		const struct candidate *candidate = value;

		if (candidate->seen_in_scan == discovery->scan)
			g_array_append_val(pids, candidate->pid);
	}
	discovery->scan++;
	return pids;
}

/* Listing descendants visits every task on the host, and events tell the same unless lost. */
static GArray *chosen_pids(struct discovery *discovery)
{
	g_autoptr(GArray) known = known_pids(discovery);
	uint64_t lost = discovery->follower ? follower_lost(discovery->follower) : 0;

	if (discovery->selection.children && discovery->scan > SCANS_THAT_LIST &&
	    lost == discovery->lost_at_last_list)
		return g_steal_pointer(&known);

	GArray *listed = selection_list(&discovery->selection, discovery->follower);

	if (listed)
		discovery->lost_at_last_list = lost;
	return listed ?: g_steal_pointer(&known);
}

struct departed {
	struct tracer *tracer;
	GArray *pids;
};

static void forget_departed(struct discovery *discovery, GArray *gone)
{
	HOLD(&discovery->lock);
	g_autoptr(GList) all = g_hash_table_get_values(discovery->candidates);

	for (const GList *each = all; each; each = each->next) {
		struct candidate *candidate = each->data;

		/* One scan can miss a process that moves between two chosen cgroups. */
		if (discovery->scan - candidate->seen_in_scan <= 1 || candidate->with_worker ||
		    candidate->has_result)
			continue;
		g_array_append_val(gone, candidate->pid);
		forget(discovery, candidate);
	}
	discovery->has_scanned = true;
}

static void replace_slow_workers(struct discovery *discovery)
{
	HOLD(&discovery->lock);
	int workers = 1;

	for (guint i = 0; i < discovery->in_progress->len; i++) {
		struct candidate *candidate = discovery->in_progress->pdata[i];
		gint64 taken_us = g_get_monotonic_time() - candidate->begun_at_us;

		workers += taken_us > SLOW_AFTER_US;
		if (taken_us <= HUNG_AFTER_US)
			continue;
		candidate_set_reason(candidate,
				     "reading it hangs; is one of its filesystems frozen?");
		candidate->has_result = true;
		candidate->result = HOLD_DONE;
		schedule(discovery, candidate);
	}
	for (int pool = 0; pool < POOL_COUNT; pool++)
		g_thread_pool_set_max_threads(discovery->workers[pool], MIN(workers, MAX_WORKERS),
					      NULL);
}

static void remove_departed(void *data)
{
	const struct departed *departed = data;

	for (guint i = 0; i < departed->pids->len; i++)
		tracer_remove(departed->tracer, g_array_index(departed->pids, pid_t, i));
}

/* A scan that cannot open files would take every process for gone. */
static bool can_scan(struct discovery *discovery)
{
	bool can = file_descriptors_are_free(DESCRIPTORS_TO_SCAN);

	if (!can && !discovery->could_not_scan)
		say("new processes are not traced for now: " OUT_OF_DESCRIPTORS);
	discovery->could_not_scan = !can;
	return can;
}

static void scan(struct discovery *discovery)
{
	if (!can_scan(discovery))
		return;

	g_autoptr(GArray) pids = chosen_pids(discovery);
	g_autoptr(GArray) gone = g_array_new(FALSE, FALSE, sizeof(pid_t));
	pid_t self = getpid();

	for (guint i = 0; i < pids->len; i++) {
		pid_t pid = g_array_index(pids, pid_t, i);

		if (pid != self && needs_fingerprint(discovery, pid))
			take_fingerprint(discovery, pid);
	}
	forget_departed(discovery, gone);
	replace_slow_workers(discovery);
	/* The tracer sees an exit for itself, but not a move to another cgroup. */
	if (gone->len && discovery->selection.cgroup)
		main_call(remove_departed, &(struct departed){ discovery->tracer, gone });
}

static bool wait_for_next_scan(struct discovery *discovery)
{
	HOLD(&discovery->lock);
	gint64 next_us = g_get_monotonic_time() + SCAN_EVERY_US;

	while (!discovery->stopping &&
	       g_cond_wait_until(&discovery->changed, &discovery->lock, next_us))
		continue;
	return !discovery->stopping;
}

static gpointer keep_scanning(gpointer discovery)
{
	do
		scan(discovery);
	while (wait_for_next_scan(discovery));
	return NULL;
}

/* ---- Starting, stopping and asking ---- */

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
	for (int pool = 0; pool < POOL_COUNT; pool++)
		discovery->workers[pool] = g_thread_pool_new(work, discovery, 1, FALSE, NULL);
	discovery->scanner = thread_start("gctrace-scan", keep_scanning, discovery);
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

bool discovery_stop(struct discovery *discovery, struct missed *missed)
{
	bool idle = wait_for_workers(discovery);

	g_thread_join(discovery->scanner);
	discovery->launcher = NULL;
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
