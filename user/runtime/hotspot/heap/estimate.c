/*
 * A pass that waits for nothing, for a heap that is never left alone. Each piece stands by itself:
 * if the collector was at work while it was copied, a second copy must have the same objects.
 * Where there is no object, it skips ahead to the next row of them.
 */
#include "runtime/hotspot/heap/pass.h"
#include "runtime/hotspot/heap/regions.h"
#include "runtime/hotspot/heap/tlabs.h"

#define MAX_TRIES 4

/* Whether the region still holds what was listed. `top` may be lowered to its present one. */
static bool is_usable(const struct heap_layout *layout, const struct region *region, uint64_t *top,
		      struct region_marks *marks)
{
	struct region now;

	if (region->is_lost || !region_read(layout, region->index, &now, marks) || now.is_lost ||
	    now.continues || (now.space == SPACE_HUMONGOUS) != (region->space == SPACE_HUMONGOUS))
		return false;
	if (layout->is_concurrent)
		return now.version == region->version &&
		       (region->space == SPACE_HUMONGOUS || now.top >= region->top);
	/* A full collection slides objects down, and leaves stale copies above the new top. */
	if (region->space != SPACE_HUMONGOUS)
		*top = MIN(*top, now.top);
	return true;
}

/* Copies a piece that holds still, and leaves its objects pending. False if it never does. */
static bool count_piece(struct pass *pass, struct cursor *cursor, struct scanned *scanned)
{
	const struct cursor start = *cursor;
	struct activity before = activity_read(pass->layout);

	scan_read(pass->scan, cursor, false);
	*scanned = scan_count(pass->scan, cursor);
	if (activity_is_quiet(before, activity_read(pass->layout)))
		return true;
	for (int tries = 1; tries < MAX_TRIES; tries++) {
		uint64_t checksum = scanned->checksum, end = cursor->at;

		classes_discard(pass->classes);
		*cursor = start;
		scan_read(pass->scan, cursor, true);
		*scanned = scan_count(pass->scan, cursor);
		if (scanned->checksum == checksum && cursor->at == end)
			return true;
	}
	return false;
}

/* The last object before a break may have caused it, with a size that is not its own. */
static void take_back_last(struct pass *pass, struct cursor *cursor, uint64_t start, uint64_t last)
{
	struct cursor before_last = { start, last, cursor->end };

	classes_discard(pass->classes);
	scan_count(pass->scan, &before_last);
	cursor->at = last;
}

/* Moves the cursor to the next row of objects after it, or to its end. */
static void skip_ahead(struct pass *pass, const struct region *region, struct cursor *cursor)
{
	cursor->at += UINT64_C(1) << region->alignment_shift;
	while (cursor->at < cursor->starts_end && !scan_find_objects(pass->scan, cursor) &&
	       cursor->at < cursor->starts_end && pass_goes_on(pass, cursor->at - region->bottom))
		scan_read(pass->scan, cursor, false);
}

/* False if the rest of the region is not to be read. */
static bool count_stretch(struct pass *pass, const struct region *region, struct cursor cursor)
{
	while (cursor.at < cursor.starts_end) {
		uint64_t start = cursor.at, top = cursor.end;
		struct region_marks marks;
		struct scanned scanned;
		bool holds_still = count_piece(pass, &cursor, &scanned);

		if (!holds_still || scanned.is_broken)
			take_back_last(pass, &cursor, start, holds_still ? scanned.last_at : start);
		if (!is_usable(pass->layout, region, &top, &marks) || top <= start ||
		    !pass_goes_on(pass, start - region->bottom)) {
			classes_discard(pass->classes);
			return false;
		}
		if (top < cursor.end) {
			classes_discard(pass->classes);
			cursor = (struct cursor){ start, top, top };
			continue;
		}
		classes_commit(pass->classes, region->space);
		if (holds_still && !scanned.is_broken && cursor.at >= cursor.starts_end)
			cursor.at = cursor.end;
		pass->walked_bytes[region->space] += cursor.at - start;
		if (!holds_still || scanned.is_broken)
			skip_ahead(pass, region, &cursor);
	}
	return true;
}

static void count_region(struct pass *pass, const struct region *region)
{
	const struct cursor whole = pass_cursor(pass, region);
	struct region_marks marks;
	uint64_t top = whole.end;

	if (!is_usable(pass->layout, region, &top, &marks))
		return;
	/* Each pause retires the TLABs. */
	if (region->space == SPACE_EDEN && !pass->layout->is_concurrent)
		tlabs_read(pass->layout, pass->gaps);
	scan_enter(pass->scan, region, &marks);
	for (uint64_t at = whole.at; at < top;) {
		struct gap gap = tlabs_next_gap(pass->gaps, at, top);

		if (!count_stretch(
			    pass, region,
			    (struct cursor){ at, MIN(gap.start, whole.starts_end), gap.start }))
			return;
		pass_add_gap(pass, region->space, gap.end - gap.start);
		at = gap.end;
	}
}

void pass_estimate(struct pass *pass)
{
	uint64_t dropped_bytes[SPACE_COUNT] = { 0 };

	for (guint i = 0; i < pass->regions->len && !pass->is_cancelled; i++) {
		const struct region *region = &g_array_index(pass->regions, struct region, i);

		count_region(pass, region);
		pass->passed_bytes += region->top - region->bottom;
	}
	classes_drop_unloaded(pass->classes, dropped_bytes);
	for (enum space space = 0; space < SPACE_COUNT; space++)
		pass->walked_bytes[space] -= dropped_bytes[space];
}
