/* What top knows of one target, or of a process that could not be traced: one row of its table. */
#ifndef GCTRACE_TOP_ENTRY_H
#define GCTRACE_TOP_ENTRY_H

#include "top/window.h"

#define KEPT_PAUSES 10
/* A shorter pause is over before anyone could read that it is open. */
#define SHOWN_PAUSE_NS (50 * NS_PER_MS)

struct kept_pause {
	struct record *pause;
	GPtrArray *collections; /* the records that its `collections` point into */
};

struct entry {
	uint64_t serial; /* which no other entry has had */
	/* Its `attach` record; or a `process` record with a pid, a command and a container. */
	struct record *about;
	char *untraced_reason;	/* or NULL */
	struct record *summary; /* the latest, or NULL */
	struct headline whole;	/* since the attach */
	struct headline recent;
	struct window window;
	uint64_t open_ns; /* of the pause that it is in, or 0 */

	GQueue pauses;		/* struct kept_pause, newest first */
	GPtrArray *collections; /* that wait for their pause */

	struct record *detach; /* NULL while it is traced */
	gint64 ended_at_us;
};

/* Each record is only lent. */
struct entry *entry_new(const struct record *about);
void entry_free(struct entry *entry);
/* Takes one of its target's records, as the join passes them on. */
void entry_take(struct entry *entry, const struct record *record);

/* The heap's limit, or for want of one the cgroup's. */
struct maybe entry_limit_bytes(const struct entry *entry);
/* It ended on a signal, or with a code that is not 0. */
bool entry_has_failed(const struct entry *entry);
/* Negative if `a` needs attention sooner. */
int entries_worst_first(const struct entry *a, const struct entry *b, bool recent);

static inline const struct headline *entry_figures(const struct entry *entry, bool recent)
{
	return recent ? &entry->recent : &entry->whole;
}

#endif
