#include "session/scanner.h"

#include "base/file.h"
#include "base/thread.h"
#include "session/main_call.h"
#include "session/workers.h"

#include <unistd.h>

#define SCAN_EVERY_US (400 * G_TIME_SPAN_MILLISECOND)
/* A process whose code has not changed for a while is looked at in every third scan. */
#define SETTLED_SCANS 3
/* A fork during the first list of descendants can slip past it. */
#define SCANS_THAT_LIST 2
#define DESCRIPTORS_TO_SCAN 2

static bool needs_fingerprint(struct discovery *discovery, pid_t pid)
{
	HOLD(&discovery->lock);
	struct candidate *candidate = candidates_find(discovery, pid);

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
	struct candidate *candidate = candidates_find(discovery, pid);

	/* Descendants are not listed anew, so this drops one that has no exit event to come. */
	if (!alive && discovery->selection.children) {
		if (candidate)
			candidate->seen_in_scan = discovery->scan - 1;
		return;
	}
	if (candidate && alive && !candidate->held_at_us && candidate->fingerprint.identity &&
	    candidate->fingerprint.identity != now.identity)
		candidates_forget(discovery, candidate);
	candidate = candidates_find_or_add(discovery, pid);
	if (alive && candidate_take_fingerprint(candidate, &now)) {
		candidate_examine_now(candidate);
		candidates_schedule(discovery, candidate);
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
		candidates_forget(discovery, candidate);
	}
	discovery->has_scanned = true;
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
	workers_replace_slow(discovery);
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

GThread *scanner_start(struct discovery *discovery)
{
	return thread_start("gctrace-scan", keep_scanning, discovery);
}
