/*
 * A pass whose counts are all of one moment. After each piece it looks at the collector, waits out
 * any pause, and gives up the unread regions that the pause may have changed. That a walk ends on a
 * region's top proves nothing: a region that was emptied and filled again does so too.
 */
#include "base/clock.h"
#include "runtime/hotspot/heap/pass.h"
#include "runtime/hotspot/heap/regions.h"
#include "runtime/hotspot/heap/tlabs.h"

/* A thread takes memory a moment before it writes the header, and may lose its CPU in between. */
#define MAX_TRIES 4
#define FIRST_RETRY_US 1000
#define LOOK_AT_SCRUBBING_EVERY_US 500

struct exact {
	struct pass *pass;
	guint current; /* this region and those after it are still to be counted */
	struct activity seen;
	uint64_t bitmap;       /* which of G1's two was in use then */
	uint64_t retries_left; /* so that their waits together stay within its patience */
	bool scrubbing_goes_on;
};

static struct region *region_at(const struct exact *exact, guint index)
{
	return &g_array_index(exact->pass->regions, struct region, index);
}

static void lose_regions(const struct exact *exact, bool only_young)
{
	for (guint i = exact->current; i < exact->pass->regions->len; i++) {
		struct region *region = region_at(exact, i);

		region->is_lost |= !only_young || region->space == SPACE_EDEN ||
				   region->space == SPACE_SURVIVOR;
	}
}

/* Reads it again. It is lost if it has been freed, whatever it has become since. */
static bool is_still_there(const struct heap_layout *layout, struct region *region,
			   struct region *now, struct region_marks *marks)
{
	region->is_lost = region->is_lost || !region_read(layout, region->index, now, marks) ||
			  now->space != region->space || now->continues ||
			  (region->space != SPACE_HUMONGOUS && now->top < region->top);
	return !region->is_lost;
}

static uint64_t present_bitmap(const struct heap_layout *layout)
{
	return layout->bitmap_at ? resident_word(layout->memory, layout->bitmap_at) : 0;
}

/* After a pause of G1. A region that it failed to evacuate is still old, but has a new version. */
static void check_old_regions(const struct exact *exact, bool marking_has_ended)
{
	g_autoptr(GPtrArray) changed = g_ptr_array_new();

	for (guint i = exact->current; i < exact->pass->regions->len; i++) {
		struct region *region = region_at(exact, i), now;
		struct region_marks marks;

		if (!is_still_there(exact->pass->layout, region, &now, &marks))
			continue;
		marking_has_ended |= marks.is_scrubbing;
		if (now.version != region->version)
			g_ptr_array_add(changed, region);
		region->version = now.version;
	}
	/* The end of marking gives every region a new version. */
	for (guint i = 0; !marking_has_ended && i < changed->len; i++)
		((struct region *)changed->pdata[i])->is_lost = true;
}

/* G1 frees old regions in mixed collections, and in the pause that ends a marking. */
static void follow_g1(struct exact *exact, struct activity before)
{
	const struct heap_layout *layout = exact->pass->layout;
	uint32_t collections = exact->seen.collections - before.collections;
	uint32_t safepoints = exact->seen.safepoints - before.safepoints;
	uint64_t bitmap = present_bitmap(layout);
	/* Up to JDK 17 that pause swaps the bitmaps. Since then, any safepoint may have been it. */
	bool has_swapped = bitmap != exact->bitmap;
	bool may_have_marked_too = bitmap ? has_swapped && safepoints != 1 : safepoints > 1;

	exact->bitmap = bitmap;
	if (bitmap && !has_swapped && !collections)
		return;
	check_old_regions(exact, has_swapped);
	/* A region that was freed and filled again with no look in between seems the same. */
	if (collections > 1 || (collections && may_have_marked_too) ||
	    activity_read(layout).collections != exact->seen.collections)
		lose_regions(exact, false);
}

static void follow_collector(struct exact *exact)
{
	const struct heap_layout *layout = exact->pass->layout;
	struct activity before = exact->seen;

	if (activity_is_quiet(before, activity_read(layout)))
		return;

	struct activity now = activity_after_pause(layout, exact->pass->options->patience_ns);

	exact->seen = now;
	exact->pass->pause_goes_on = now.in_pause;
	if (now.in_pause || now.is_gone || now.full_collections != before.full_collections) {
		lose_regions(exact, false);
		return;
	}
	if (now.collections != before.collections)
		lose_regions(exact, true);
	if (layout->moves_old_regions)
		follow_g1(exact, before);
}

/* Readies the scan for the region, once its dead objects can be told. False if it is lost. */
static bool enter(struct exact *exact, struct region *region, struct region_marks *marks)
{
	struct pass *pass = exact->pass;
	uint64_t deadline_ns = monotonic_ns() + pass->options->patience_ns;
	struct region now;

	while (is_still_there(pass->layout, region, &now, marks) && marks->is_scrubbing) {
		exact->scrubbing_goes_on |= monotonic_ns() >= deadline_ns;
		if (exact->scrubbing_goes_on || !pass_goes_on(pass, 0))
			return false;
		g_usleep(LOOK_AT_SCRUBBING_EVERY_US);
		follow_collector(exact);
	}
	if (!region->is_lost)
		scan_enter(pass->scan, region, marks);
	return !region->is_lost;
}

/* Counts the objects before the cursor's end, and keeps the counts if they can be trusted. */
static bool count_stretch(struct exact *exact, struct region *region, struct cursor cursor)
{
	struct pass *pass = exact->pass;
	struct region_marks before, after;
	struct region now;
	bool is_sound = enter(exact, region, &before);

	while (is_sound && cursor.at < cursor.starts_end) {
		scan_read(pass->scan, &cursor, false);
		is_sound = !scan_count(pass->scan, &cursor).is_broken &&
			   pass_goes_on(pass, cursor.at - region->bottom);
		follow_collector(exact);
		is_sound &= !region->is_lost;
	}
	/* If marking has ended meanwhile, classes may have been unloaded. */
	if (is_sound && is_still_there(pass->layout, region, &now, &after) && !after.is_scrubbing &&
	    after.limit == before.limit && after.bits_at == before.bits_at) {
		classes_commit(pass->classes, region->space);
		return true;
	}
	classes_discard(pass->classes);
	return false;
}

/* Returns whether it has counted all of it. */
static bool count_region(struct exact *exact, struct region *region)
{
	struct pass *pass = exact->pass;
	const struct cursor whole = pass_cursor(pass, region);
	bool is_complete = true;
	unsigned int tries = 0;

	for (uint64_t at = whole.at; at < whole.end;) {
		struct gap gap = region->space == SPACE_EDEN
					 ? tlabs_next_gap(pass->gaps, at, whole.end)
					 : (struct gap){ whole.end, whole.end };

		if (count_stretch(
			    exact, region,
			    (struct cursor){ at, MIN(gap.start, whole.starts_end), gap.start })) {
			pass->walked_bytes[region->space] += gap.start - at;
			pass_add_gap(pass, region->space, gap.end - gap.start);
			tries = 0;
		} else if (region->is_lost || pass->is_cancelled || exact->scrubbing_goes_on) {
			return false;
		} else if (++tries < MAX_TRIES && exact->retries_left) {
			exact->retries_left--;
			g_usleep(FIRST_RETRY_US << (tries - 1));
			tlabs_read(pass->layout, pass->gaps);
			continue;
		} else {
			is_complete = false;
		}
		at = gap.end;
	}
	return is_complete;
}

bool pass_count_exactly(struct pass *pass, bool needs_young)
{
	struct exact exact = { pass, .seen = pass->first, .bitmap = present_bitmap(pass->layout),
			       .retries_left = pass->options->patience_ns /
					       (FIRST_RETRY_US * NS_PER_US << MAX_TRIES) };

	for (; exact.current < pass->regions->len && !pass->is_cancelled; exact.current++) {
		struct region *region = region_at(&exact, exact.current);

		if (!count_region(&exact, region) && needs_young && region->space < SPACE_OLD)
			return false;
		pass->passed_bytes += region->top - region->bottom;
	}
	return true;
}
