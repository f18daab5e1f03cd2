/* The entries that top has: the targets, the processes that are not traced, and a few that ended.
 */
#ifndef GCTRACE_TOP_ROSTER_H
#define GCTRACE_TOP_ROSTER_H

#include "session/missed.h"
#include "top/entry.h"

/* For how long an entry that has ended stays, and how many of them do. */
#define ENDED_STAYS_US G_TIME_SPAN_MINUTE
#define FAILED_STAYS_US (10 * G_TIME_SPAN_MINUTE)
#define MAX_ENDED 32

struct roster {
	GPtrArray *entries;
	GHashTable *by_target; /* until the final summary */
	bool keeps_ended;      /* however long ago that was */
	bool is_closing;       /* so a target that is stopped has not ended */
	uint64_t shown_serial; /* of an entry that must stay, or 0 */
	uint64_t crowded_out;  /* the ended ones that had to go early */
	struct missed missed;
};

void roster_init(struct roster *roster);
void roster_clear(struct roster *roster);

/* Any record of the session. It is only lent. */
void roster_take(struct roster *roster, const struct record *record);
/* `reasons` maps the pid of each process that is not traced to why. It is used up. */
void roster_set_untraced(struct roster *roster, GHashTable *reasons);
/* Drops the entries that have been ended for long enough, on g_get_monotonic_time()'s clock. */
void roster_expire(struct roster *roster, gint64 now_us);

/* NULL if there is none. */
struct entry *roster_target(const struct roster *roster, uint64_t target);

#endif
