#include "session/discovery.h"

#include "base/file.h"
#include "base/shutdown.h"
#include "base/thread.h"
#include "process/scan.h"
#include "session/examine.h"
#include "session/main_call.h"

#include <unistd.h>

#define SECOND_US G_TIME_SPAN_SECOND
#define SCAN_EVERY_US (400 * G_TIME_SPAN_MILLISECOND)
/* A process whose code has not changed for a while is looked at in every third scan. */
#define SETTLED_AFTER_US (10 * SECOND_US)
#define SETTLED_SCANS 3
/* One worker at a time keeps one set of symbol tables in memory, unless it takes this long. */
#define SLOW_AFTER_US (SECOND_US / 2)
#define HUNG_AFTER_US (5 * SECOND_US)
#define MAX_WORKERS 256
#define RETRY_SOON_US (5 * SECOND_US)
#define RETRY_LATER_US (60 * SECOND_US)
#define DESCRIPTORS_TO_SCAN 2
#define NEVER G_MAXINT64

struct candidate {
	pid_t pid;
	struct fingerprint fingerprint;
	uint64_t seen_in_scan;
	gint64 changed_at_us;
	gint64 due_at_us;
	bool with_worker;
	gint64 begun_at_us;
	char *reason; /* why it is not traced, once that has been said */
};

struct discovery {
	struct tracer *tracer;
	struct selection selection;
	GThread *scanner;
	GThreadPool *workers;
	uint64_t scan;
	bool could_not_scan;

	GMutex lock;
	GCond changed;
	GHashTable *candidates; /* by pid; only the scanner adds and removes */
	GPtrArray *in_progress; /* those that a worker has begun on */
	bool stopping;
};

static void candidate_clear(gpointer candidate)
{
	g_free(((struct candidate *)candidate)->reason);
}

static void candidate_unref(gpointer candidate)
{
	g_atomic_rc_box_release_full(candidate, candidate_clear);
}

static void set_reason(struct candidate *candidate, const char *reason)
{
	if (reason && g_strcmp0(reason, candidate->reason) != 0)
		say("pid %d: not traced: %s", candidate->pid, reason);
	g_free(candidate->reason);
	candidate->reason = g_strdup(reason);
}

static void conclude(struct discovery *discovery, struct candidate *candidate, enum outcome outcome,
		     const char *reason)
{
	HOLD(&discovery->lock);
	gint64 now_us = g_get_monotonic_time(), again_at_us = NEVER;
	bool settled = now_us - candidate->changed_at_us > SETTLED_AFTER_US;

	if (outcome == OUTCOME_STARTING && !settled) {
		again_at_us = now_us;
		reason = NULL;
	} else if (outcome == OUTCOME_STARTING || outcome == OUTCOME_NO_ROOM) {
		again_at_us = now_us + RETRY_SOON_US;
	} else if (outcome == OUTCOME_FAILED) {
		again_at_us = now_us + (settled ? RETRY_LATER_US : RETRY_SOON_US);
	} else if (outcome == OUTCOME_GONE) {
		again_at_us = now_us + RETRY_SOON_US; /* if a scan still finds it */
		reason = NULL;
	} else if (outcome == OUTCOME_TRACED || !discovery->selection.processes) {
		reason = NULL;
	}
	set_reason(candidate, reason);
	candidate->due_at_us = MIN(candidate->due_at_us, again_at_us);
	candidate->with_worker = false;
	g_ptr_array_remove_fast(discovery->in_progress, candidate);
	g_cond_broadcast(&discovery->changed);
}

/* False if there is no more to do. */
static bool begin(struct discovery *discovery, struct candidate *candidate)
{
	HOLD(&discovery->lock);

	if (discovery->stopping)
		return false;
	candidate->begun_at_us = g_get_monotonic_time();
	g_ptr_array_add(discovery->in_progress, candidate);
	return true;
}

static void work(gpointer data, gpointer context)
{
	struct discovery *discovery = context;
	struct candidate *candidate = data;
	struct error err = { "" };

	if (begin(discovery, candidate)) {
		enum outcome outcome = examine(discovery->tracer, candidate->pid,
					       candidate->fingerprint.identity, &err);

		conclude(discovery, candidate, outcome, err.text);
	}
	candidate_unref(candidate);
}

static GArray *chosen_pids(const struct selection *selection)
{
	if (selection->cgroup)
		return scan_cgroup(selection->cgroup);
	if (!selection->processes)
		return process_list();

	GArray *pids = g_array_new(FALSE, FALSE, sizeof(pid_t));

	for (guint i = 0; i < selection->processes->len; i++) {
		pid_t pid = process_pid(selection->processes->pdata[i]);

		if (!process_exited(selection->processes->pdata[i]))
			g_array_append_val(pids, pid);
	}
	return pids;
}

static bool is_still_chosen(const struct selection *selection, pid_t pid)
{
	for (guint i = 0; selection->processes && i < selection->processes->len; i++)
		if (process_pid(selection->processes->pdata[i]) == pid)
			return !process_exited(selection->processes->pdata[i]);
	return true;
}

/* A kernel thread or a zombie has a fingerprint of zeroes, and is never due. */
static void take_fingerprint(struct discovery *discovery, pid_t pid, struct candidate *candidate)
{
	struct fingerprint now = { 0 };
	bool alive = scan_fingerprint(pid, &now) && is_still_chosen(&discovery->selection, pid);

	HOLD(&discovery->lock);

	if (!candidate || candidate->fingerprint.identity != now.identity) {
		candidate = g_atomic_rc_box_new0(struct candidate);
		candidate->pid = pid;
		candidate->fingerprint.identity = now.identity;
		candidate->due_at_us = NEVER;
		g_hash_table_insert(discovery->candidates, GINT_TO_POINTER(pid), candidate);
	}
	candidate->seen_in_scan = discovery->scan;
	if (alive && candidate->fingerprint.code != now.code) {
		candidate->fingerprint.code = now.code;
		candidate->changed_at_us = candidate->due_at_us = g_get_monotonic_time();
	}
}

static void look_at(struct discovery *discovery, pid_t pid)
{
	struct candidate *candidate =
		g_hash_table_lookup(discovery->candidates, GINT_TO_POINTER(pid));

	if (candidate && (discovery->scan + pid) % SETTLED_SCANS &&
	    g_get_monotonic_time() - candidate->changed_at_us > SETTLED_AFTER_US)
		candidate->seen_in_scan = discovery->scan;
	else
		take_fingerprint(discovery, pid, candidate);
}

struct departed {
	struct tracer *tracer;
	GArray *pids;
};

/* Queues those that are due, and forgets those that have gone. */
static void dispatch(struct discovery *discovery, GArray *gone)
{
	HOLD(&discovery->lock);
	gint64 now_us = g_get_monotonic_time();
	GHashTableIter iterator;
	gpointer value;

	g_hash_table_iter_init(&iterator, discovery->candidates);
	while (g_hash_table_iter_next(&iterator, NULL, &value)) {
		struct candidate *candidate = value;
		/* One scan can miss a process that moves between two chosen cgroups. */
		uint64_t missed = discovery->scan - candidate->seen_in_scan;

		if (candidate->with_worker)
			continue;
		if (missed > 1) {
			g_array_append_val(gone, candidate->pid);
			g_hash_table_iter_remove(&iterator);
		} else if (!missed && candidate->due_at_us <= now_us) {
			candidate->due_at_us = NEVER;
			candidate->with_worker = true;
			g_thread_pool_push(discovery->workers, g_atomic_rc_box_acquire(candidate),
					   NULL);
		}
	}
}

static void replace_slow_workers(struct discovery *discovery)
{
	HOLD(&discovery->lock);
	int workers = 1;

	for (guint i = 0; i < discovery->in_progress->len; i++) {
		struct candidate *candidate = discovery->in_progress->pdata[i];
		gint64 taken_us = g_get_monotonic_time() - candidate->begun_at_us;

		workers += taken_us > SLOW_AFTER_US;
		if (taken_us > HUNG_AFTER_US)
			set_reason(candidate,
				   "reading it hangs; is one of its filesystems frozen?");
	}
	g_thread_pool_set_max_threads(discovery->workers, MIN(workers, MAX_WORKERS), NULL);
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
	g_autoptr(GArray) pids = chosen_pids(&discovery->selection);
	g_autoptr(GArray) gone = g_array_new(FALSE, FALSE, sizeof(pid_t));
	pid_t self = getpid();

	if (!can_scan(discovery))
		return;
	discovery->scan++;
	for (guint i = 0; i < pids->len; i++)
		if (g_array_index(pids, pid_t, i) != self)
			look_at(discovery, g_array_index(pids, pid_t, i));
	dispatch(discovery, gone);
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

struct discovery *discovery_start(struct tracer *tracer, const struct selection *selection)
{
	struct discovery *discovery = g_new0(struct discovery, 1);

	discovery->tracer = tracer;
	discovery->selection = *selection;
	discovery->candidates = g_hash_table_new_full(NULL, NULL, NULL, candidate_unref);
	discovery->in_progress = g_ptr_array_new();
	discovery->workers = g_thread_pool_new(work, discovery, 1, FALSE, NULL);
	discovery->scanner = thread_start("gctrace-scan", keep_scanning, discovery);
	return discovery;
}

static bool wait_for_workers(struct discovery *discovery)
{
	HOLD(&discovery->lock);

	discovery->stopping = true;
	g_cond_broadcast(&discovery->changed);
	while (discovery->in_progress->len && !shutdown_is_past(SHUTDOWN_DISCOVERY_MS))
		shutdown_cond_wait(&discovery->changed, &discovery->lock);
	return !discovery->in_progress->len;
}

bool discovery_stop(struct discovery *discovery)
{
	bool idle = wait_for_workers(discovery);

	g_thread_join(discovery->scanner);
	if (!idle)
		return false;
	g_thread_pool_free(discovery->workers, FALSE, TRUE);
	g_hash_table_unref(discovery->candidates);
	g_ptr_array_unref(discovery->in_progress);
	g_free(discovery);
	return true;
}

void discovery_recheck(struct discovery *discovery, pid_t pid)
{
	HOLD(&discovery->lock);
	struct candidate *candidate =
		g_hash_table_lookup(discovery->candidates, GINT_TO_POINTER(pid));

	if (candidate)
		candidate->due_at_us = 0;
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
