/* The counted tables of every target. Like the histograms, they need no events. */
#include "core/target.h"

HASH_MAP(counts, struct count_key, struct count, MAX_COUNTS);

static const struct count no_count;

GLOBAL(count_add, struct target_slot *target, struct count_key *like, __u64 amount)
{
	struct count *row = NULL;
	struct count_key key;

	if (!target || !like)
		return 0;
	copy_argument(&key, like);
	key.target = target->id;
	/* A program may make up names for its threads without end, so they have their own quota. */
	if (key.table == COUNT_STALLED) {
		row = entry_within_quota(&counts, &key, &no_count, &target->stalled_counts_used,
					 MAX_STALLED_COUNTS);
		/* These rows only name threads. The histograms have every stall. */
		if (!row)
			return 0;
	} else if (key.thread[0]) {
		row = entry_within_quota(&counts, &key, &no_count, &target->named_counts_used,
					 MAX_NAMED_COUNTS);
	}
	if (!row) {
		__builtin_memset(key.thread, 0, sizeof(key.thread));
		row = entry_within_quota(&counts, &key, &no_count, &target->counts_used,
					 MAX_COUNTS - MAX_NAMED_COUNTS - MAX_STALLED_COUNTS);
	}
	if (!row)
		return lose(target, LOSS_MAP_FULL);
	atomic_add(&row->sum, amount);
	atomic_add(&row->count, 1);
	return 0;
}
