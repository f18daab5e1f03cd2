#include "diagnose/rules/rules.h"
#include "diagnose/trend.h"

/* A collector whose heap is full and that takes this share of the time is thrashing. */
#define THRASHING_SHARE 0.1
#define LEAST_THRASHING_NS (100 * NS_PER_MS)
/* With this much of the whole heap alive, one burst ends the program, whatever GC has cost yet. */
#define NEARLY_FULL_SHARE 0.9

/* A runtime's own caches, of classes and code, grow by less than this as it warms up. */
#define LEAST_LEAKED_BYTES (8 * MIB)
#define LEAST_LEAKED_SHARE 0.05
/* A start has a few old collections while it loads its data. So few points need a larger rise. */
#define FEW_POINTS 8
#define LEAKED_SHARE_OF_HEAP 0.1
/* A leak that takes longer than a week is outlived by the next deployment. */
#define LEAK_WARNING_S (7 * 24 * 3600)
/* Too soon for a person to do more than restart it. But a nearly empty heap may be loading. */
#define LEAK_CRITICAL_S 600
#define LEAK_CRITICAL_SHARE 0.25

static uint64_t old_collections(const struct subject *subject)
{
	return subject->totals[TOTAL_FULL].count + subject->totals[TOTAL_FORCED_CYCLES].count;
}

static bool is_full_at(const struct subject *subject, uint64_t live_bytes)
{
	return subject->profile->full_share > 0 &&
	       ratio(live_bytes, old_room_bytes(subject)) >= subject->profile->full_share;
}

/* Returns whether the live set has been measured. If not, it says why. */
static bool has_live_set(const struct subject *subject, struct draft *draft)
{
	const struct summary *summary = subject->summary;

	if (summary->live_set.count || summary->figures[FIGURE_LIVE_BYTES].known)
		return true;
	if (subject->profile->family == FAMILY_CPYTHON || subject->profile->family == FAMILY_OPENJ9)
		sentence(draft->unchecked, "this runtime gives no heap sizes");
	else if (old_collections(subject))
		sentence(draft->unchecked, "no collection has given the size of the live set");
	else
		sentence(
			draft->unchecked,
			"no collection has covered the old generation, so the live set is unknown");
	return false;
}

/* The highest live set of the stretch, and how often that was too high. */
static uint64_t highest_live_bytes(const struct subject *subject, size_t *times_full)
{
	uint64_t highest = 0;

	*times_full = 0;
	for (size_t i = 0; i < subject->summary->live_set.count; i++) {
		const struct live_point *point = &subject->summary->live_set.items[i];

		if (point->time_ns.value < subject->since_ns)
			continue;
		highest = MAX(highest, point->bytes.value);
		*times_full += is_full_at(subject, point->bytes.value);
	}
	return highest;
}

static void describe_full_heap(const struct subject *subject, struct draft *draft, uint64_t live,
			       uint64_t stalled_ns)
{
	const struct cost *totals = subject->totals;
	uint64_t limit = heap_limit_bytes(subject), room = old_room_bytes(subject);

	sentence(draft->evidence, "%s %s still alive after an old collection: %s of the %s heap",
		 BYTES(live), live == live_set_bytes(subject) ? "is" : "was",
		 PERCENT(ratio(live, limit)), BYTES(limit));
	if (room < limit && pool_named(subject, GCTRACE_POOL_OLD)->max.known)
		g_string_append_printf(draft->evidence, ", whose old generation holds %s",
				       BYTES(room));
	g_string_append_c(draft->evidence, '.');
	if (totals[TOTAL_FULL].count)
		sentence(draft->evidence, "That forced %s.",
			 COUNTED(totals[TOTAL_FULL].count, "full collection"));
	else if (totals[TOTAL_FORCED_CYCLES].count)
		sentence(draft->evidence, "That forced %s.",
			 COUNTED(totals[TOTAL_FORCED_CYCLES].count, "concurrent cycle"));
	if (totals[TOTAL_FAILED].count)
		sentence(draft->evidence, "%s ran out of room.",
			 COUNTED(totals[TOTAL_FAILED].count, "collection"));
	sentence(draft->evidence, "GC stopped the program for %s.",
		 PART_OF_TIME(subject, totals[TOTAL_GC_PAUSES].ns));
	if (stalled_ns)
		sentence(draft->evidence, "Threads waited for it for %s.", TIME(stalled_ns));
}

void heap_is_full(const struct subject *subject, struct draft *draft)
{
	const struct cost *totals = subject->totals;

	if (subject->profile->family == FAMILY_RUBY || subject->profile->family == FAMILY_CPYTHON ||
	    !has_live_set(subject, draft))
		return;

	size_t times_full;
	uint64_t live = live_set_bytes(subject), highest = highest_live_bytes(subject, &times_full);
	bool is_full = is_full_at(subject, live);

	/* A program that catches the error and drops its data is empty again for a while. */
	if (!is_full && times_full < RECURRING)
		return;

	struct cost stalls = cost_sum(stall_cost(subject, TOTAL_ALLOCATION_STALLS),
				      stall_cost(subject, TOTAL_PACING));
	uint64_t pauses_ns = excess(totals[TOTAL_GC_PAUSES].ns, totals[TOTAL_EXPLICIT].ns);
	uint64_t cost_ns = MIN(pauses_ns + stalls.ns, totals[TOTAL_TRACED].ns);
	enum severity severity =
		severity_in(subject, cost_sum(totals[TOTAL_FULL], stalls), AVOIDABLE_SHARE);

	draft->has_symptoms = severity >= SEVERITY_WARNING;
	if (old_collections(subject) >= 2 && cost_ns >= LEAST_THRASHING_NS &&
	    share_of_time(subject, cost_ns) >= THRASHING_SHARE) {
		severity = SEVERITY_CRITICAL;
		draft->has_symptoms = true;
	}
	if (is_full && ratio(live, heap_limit_bytes(subject)) >= NEARLY_FULL_SHARE)
		severity = MAX(severity, SEVERITY_WARNING);
	if (!draft_holds(draft, severity, cost_ns,
			 severity == SEVERITY_CRITICAL ? "The heap is full"
						       : "The heap is nearly full"))
		return;
	describe_full_heap(subject, draft, is_full ? live : highest, stalls.ns);
	advise_larger_heap(subject, draft);
	name_top_site(subject, draft, 0);
	advise_heap_inspection(subject, draft, "See what holds the memory", false);
}

static bool is_large_enough(const struct subject *subject, const struct trend *trend)
{
	uint64_t grown = excess(trend->last.bytes.value, trend->first.bytes.value);
	uint64_t room = old_room_bytes(subject);

	if (grown < LEAST_LEAKED_BYTES ||
	    ratio(grown, trend->last.bytes.value) < LEAST_LEAKED_SHARE)
		return false;
	return trend->points >= FEW_POINTS || ratio(grown, room) >= LEAKED_SHARE_OF_HEAP;
}

/* A heap that has filled has stopped growing for that reason alone, so its last points are cut. */
static bool find_leak(const struct subject *subject, struct trend *trend)
{
	const struct summary *summary = subject->summary;
	const struct live_point *points = summary->live_set.items;
	/* After any collection, the heap in use is no less than the live set. */
	struct live_point bound = { summary->heap_after_time_ns,
				    summary->figures[FIGURE_HEAP_AFTER] };
	size_t count = summary->live_set.count;

	while (count > 1 && is_full_at(subject, points[count - 2].bytes.value) &&
	       is_full_at(subject, points[count - 1].bytes.value))
		count--;
	if (!trend_find(points, count, trend) || !is_large_enough(subject, trend))
		return false;
	return is_full_at(subject, trend->last.bytes.value) || !bound.bytes.known ||
	       !trend_has_ended(trend, bound);
}

/* "45s", "12 minutes", "3 days" */
static char *time_left_text(double seconds)
{
	static const struct {
		double seconds;
		const char *name;
	} units[] = { { 24 * 3600, "days" }, { 3600, "hours" }, { 60, "minutes" } };

	for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
		if (seconds >= 2 * units[i].seconds)
			return g_strdup_printf("%.0f %s", seconds / units[i].seconds,
					       units[i].name);
	return g_strdup_printf("%.0fs", MAX(seconds, 1));
}

static void describe_leak(const struct subject *subject, struct draft *draft,
			  const struct trend *trend, uint64_t room, double left_s)
{
	bool is_slow = trend->bytes_per_s < MIB;
	double rate = MIN(trend->bytes_per_s * (is_slow ? 60 : 1), 0x1p62);
	g_autofree char *left = time_left_text(left_s);
	const char *what = !old_room_bytes(subject) ? "the memory that it may use"
			   : old_room_bytes(subject) < heap_limit_bytes(subject)
				   ? "the old generation"
				   : "the heap";

	sentence(draft->evidence, "The live set grew from %s to %s in %s, by %s/%s.",
		 SIZE(trend->first.bytes), SIZE(trend->last.bytes),
		 TIME(trend->last.time_ns.value - trend->first.time_ns.value),
		 BYTES((uint64_t)rate), is_slow ? "min" : "s");
	if (is_full_at(subject, trend->last.bytes.value))
		sentence(draft->evidence, "It has filled %s, of %s.", what, BYTES(room));
	else if (room)
		sentence(draft->evidence,
			 "It has not levelled off, and at that rate %s (%s) is full in %s.", what,
			 BYTES(room), left);
}

void live_set_grows(const struct subject *subject, struct draft *draft)
{
	size_t count = subject->summary->live_set.count;
	struct trend trend;

	if (!has_live_set(subject, draft))
		return;
	if (count < LEAST_TREND_POINTS) {
		sentence(draft->unchecked,
			 "a trend takes the live set after %d old collections, and there %s %zu; "
			 "trace for longer",
			 LEAST_TREND_POINTS, count > 1 ? "are" : "is", MAX(count, 1));
		return;
	}
	if (!find_leak(subject, &trend))
		return;

	uint64_t room = old_room_bytes(subject) ?: largest_heap_bytes(subject);
	uint64_t live = live_set_bytes(subject);
	double left_s = (double)excess(room, live) / trend.bytes_per_s;
	enum severity severity = left_s <= LEAK_WARNING_S ? SEVERITY_WARNING : SEVERITY_INFO;

	if (left_s <= LEAK_CRITICAL_S && ratio(live, room) >= LEAK_CRITICAL_SHARE)
		severity = SEVERITY_CRITICAL;
	draft_holds(draft, severity, subject->totals[TOTAL_FULL].ns, "The live set keeps growing");
	describe_leak(subject, draft, &trend, room, left_s);
	sentence(draft->remedy, "Bound or release what grows. A larger heap only puts the end off, "
				"unless the program is still loading its data.");
	name_top_site(subject, draft, 0);
	advise_heap_inspection(subject, draft, "See what grows", true);
}
