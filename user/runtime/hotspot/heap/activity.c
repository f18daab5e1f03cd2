#include "runtime/hotspot/heap/activity.h"

#include "base/clock.h"

/* The next collection may come within milliseconds, and must not pass unseen. */
#define LOOK_EVERY_US 100

struct activity activity_read(const struct heap_layout *layout)
{
	const struct activity_layout *at = &layout->activity;
	uint32_t counts[2] = { 0 }, safepoint_counter = 0;
	uint8_t in_pause = 0;
	/* The counts come last, so that a pause which ends in between shows in them. */
	bool is_there =
		process_read(layout->process, at->in_pause_at, &in_pause, sizeof(in_pause)) &&
		process_read(layout->process, at->collections_at, counts, sizeof(counts));

	if (at->safepoints_at)
		process_read(layout->process, at->safepoints_at, &safepoint_counter,
			     sizeof(safepoint_counter));
	/* That counter steps as a safepoint begins, and again as it ends. */
	return (struct activity){ !is_there, in_pause != 0, counts[0], counts[1],
				  (safepoint_counter + 1) / 2 };
}

static bool has_same_counts(struct activity a, struct activity b)
{
	return a.collections == b.collections && a.full_collections == b.full_collections &&
	       a.safepoints == b.safepoints;
}

struct activity activity_after_pause(const struct heap_layout *layout, uint64_t patience_ns)
{
	uint64_t deadline_ns = monotonic_ns() + patience_ns;

	for (struct activity before = activity_read(layout), now;; before = now) {
		/* Twice, as a pause may begin between the reads of its flag and of its counts. */
		now = activity_read(layout);
		if (now.is_gone || (!now.in_pause && has_same_counts(before, now)))
			return now;
		if (monotonic_ns() >= deadline_ns) {
			now.in_pause = true;
			return now;
		}
		g_usleep(LOOK_EVERY_US);
	}
}

bool activity_is_quiet(struct activity before, struct activity after)
{
	return !before.in_pause && !after.in_pause && !after.is_gone &&
	       has_same_counts(before, after);
}
