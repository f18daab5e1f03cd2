#include "session/candidates.h"

#include "base/alarm.h"

#define MAX_PROGRAMS 4096

struct candidate *candidates_find(const struct discovery *discovery, pid_t pid)
{
	return g_hash_table_lookup(discovery->candidates, GINT_TO_POINTER(pid));
}

struct candidate *candidates_find_or_add(struct discovery *discovery, pid_t pid)
{
	struct candidate *candidate = candidates_find(discovery, pid);

	if (!candidate) {
		candidate = candidate_new(pid);
		g_hash_table_insert(discovery->candidates, GINT_TO_POINTER(pid), candidate);
	}
	candidate->seen_in_scan = discovery->scan;
	return candidate;
}

struct program *candidates_program(struct discovery *discovery, uint64_t key)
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

void candidates_schedule(struct discovery *discovery, struct candidate *candidate)
{
	candidate->has_result &= discovery->launcher != NULL;
	if (candidate->ended || (candidate->due_at_us == NEVER && !candidate->has_result))
		return;
	g_hash_table_add(discovery->scheduled, candidate);

	gint64 at_us = candidate->has_result ? 0 : candidate->due_at_us;

	if (!alarm_is_set(discovery->alarm) || at_us < g_source_get_ready_time(discovery->alarm))
		alarm_set(discovery->alarm, at_us);
}

void candidates_count_if_missed(struct discovery *discovery, const struct candidate *candidate)
{
	discovery->missed.with_runtime += candidate->contents == CONTENTS_UNTRACED;
	discovery->missed.unexamined +=
		candidate->contents == CONTENTS_UNKNOWN && candidate->started_at_us;
}

void candidates_forget(struct discovery *discovery, struct candidate *candidate)
{
	candidate->ended = true;
	if (!candidate->with_worker)
		candidates_count_if_missed(discovery, candidate);
	g_hash_table_remove(discovery->scheduled, candidate);
	g_hash_table_remove(discovery->candidates, GINT_TO_POINTER(candidate->pid));
}
