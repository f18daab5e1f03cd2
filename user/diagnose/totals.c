#include "diagnose/totals.h"

#include "diagnose/severity.h"
#include "model/histogram.h"
#include "model/phase_path.h"
#include "model/why.h"
#include "model/words.h"

#include <fnmatch.h>

struct pattern {
	const char *name;
	enum total total;
};

/* HotSpot's and .NET's causes of collections, but for the explicit ones. */
static const struct pattern causes[] = {
	{ "G1 Humongous Allocation", TOTAL_HUMONGOUS },
	{ "Metadata GC *", TOTAL_METADATA },
	{ "Last ditch collection", TOTAL_METADATA },
	/* .NET's large object heap. */
	{ "AllocLarge", TOTAL_HUMONGOUS },
	{ "OutOfSpaceLOH", TOTAL_HUMONGOUS },
	{ 0 },
};

/* Serial and CMS time only the steps of reference processing, and not the whole. */
static const struct pattern phases[] = {
	{ "*Reference Processing", TOTAL_REFERENCES },
	{ "References", TOTAL_REFERENCES },
	{ "Ref Proc", TOTAL_REFERENCES },
	{ "Ref Enq", TOTAL_REFERENCES },
	{ "*Reference", TOTAL_REFERENCES },
	{ "Notify *", TOTAL_REFERENCES },
	{ "Reconsider SoftReferences", TOTAL_REFERENCES },
	{ "StringTable*", TOTAL_STRINGS },
	{ "Scrub String Table", TOTAL_STRINGS },
	{ 0 },
};

static const struct pattern stalls[] = {
	{ "JNI Critical Stall", TOTAL_JNI_STALLS },
	{ "Pacing", TOTAL_PACING },
	{ "Mark Assist", TOTAL_PACING },
	{ "Relocation Stall", TOTAL_COUNT }, /* a wait for one object, with room to spare */
	{ "*", TOTAL_ALLOCATION_STALLS },
	{ 0 },
};

/* TOTAL_COUNT if none matches. */
static enum total total_for(const struct pattern *patterns, const char *name)
{
	for (; patterns->name; patterns++)
		if (fnmatch(patterns->name, name ?: "", 0) == 0)
			return patterns->total;
	return TOTAL_COUNT;
}

static bool is(const char *name, const char *wanted)
{
	return !g_strcmp0(name, wanted);
}

static void add(struct totals *totals, enum total total, struct cost cost)
{
	if (total == TOTAL_COUNT)
		return;

	struct cost *sum = &totals->of[total];

	*sum = (struct cost){ sum->ns + cost.ns, sum->count + cost.count,
			      MAX(sum->longest_ns, cost.longest_ns) };
}

static struct cost cost_of_row(const struct count_row *row)
{
	return (struct cost){ row->sum_ns.value, row->count.value,
			      row->sum_ns.value / MAX(row->count.value, 1) };
}

static void add_pauses(struct totals *totals, const struct profile *profile, const char *operation,
		       struct cost cost)
{
	add(totals, TOTAL_PAUSES, cost);
	add(totals, profile_pause_is_gc(profile, operation) ? TOTAL_GC_PAUSES : TOTAL_OTHER_PAUSES,
	    cost);
}

/* A part is counted with its whole, which may even have the same name. */
static bool is_part_of_a_counted_phase(const struct histogram *phase)
{
	g_auto(GStrv) parents = phase_path_names(phase->parent);

	for (char **parent = parents; *parent; parent++)
		if (total_for(phases, *parent) != TOTAL_COUNT)
			return true;
	return false;
}

static enum total total_of_phase(const struct description *about, const struct histogram *phase)
{
	if (phase->concurrent || is_part_of_a_counted_phase(phase))
		return TOTAL_COUNT;
	/* Since JDK 17, Parallel times all weak roots as one. Only the string table gets large. */
	if (is(about->collector, "Parallel") && is(phase->label, "Weak Processing"))
		return TOTAL_STRINGS;
	return total_for(phases, phase->label);
}

static void read_histogram(struct totals *totals, const struct description *about,
			   const struct histogram *histogram)
{
	struct cost cost = { histogram->sum_ns.value, histogram->count.value,
			     histogram->max_ns.value };

	if (histogram_is(histogram, HISTOGRAM_STALL))
		add(totals, total_for(stalls, histogram->label), cost);
	if (histogram_is(histogram, HISTOGRAM_PHASE) && profile_of(about)->family == FAMILY_HOTSPOT)
		add(totals, total_of_phase(about, histogram), cost);
	if (!histogram_is(histogram, HISTOGRAM_PAUSE))
		return;
	add_pauses(totals, profile_of(about), histogram->label, cost);
	for (size_t i = 0; i < histogram->buckets.count; i++)
		if (histogram->buckets.items[i].upper_ns > FELT_ONCE_NS)
			totals->of[TOTAL_SLOW_PAUSES].count += histogram->buckets.items[i].count;
}

static bool is_full(const char *kind)
{
	static const char *const kinds[] = { "full",   "degenerated", "mark-compact",
					     "global", "major",	      NULL };

	return kind && g_strv_contains(kinds, kind);
}

/* A heap dump or class histogram begins with a collection, inside a pause that is not for GC. */
static void move_to_gc_pauses(struct totals *totals, struct cost cost)
{
	struct cost *other = &totals->of[TOTAL_OTHER_PAUSES];

	add(totals, TOTAL_GC_PAUSES, cost);
	*other = cost_within(*other, excess(other->ns, cost.ns));
}

static void read_collections(struct totals *totals, const struct description *about,
			     const struct count_row *row)
{
	const char *const *explicit_causes = profile_of(about)->explicit_causes;
	bool is_explicit =
		row->cause && explicit_causes && g_strv_contains(explicit_causes, row->cause);
	bool is_cycle = is(row->kind, "concurrent") || is(about->collector, "ZGC");
	enum total by_cause = is_explicit ? TOTAL_EXPLICIT : total_for(causes, row->cause);
	bool is_forced = by_cause != TOTAL_EXPLICIT && by_cause != TOTAL_METADATA;
	struct cost cost = cost_of_row(row);

	add(totals, is_cycle ? TOTAL_CYCLES : TOTAL_COLLECTIONS, cost);
	if (by_cause != TOTAL_COUNT)
		add(totals, by_cause + is_cycle, cost);
	if (is_forced && (is_cycle || is_full(row->kind)))
		add(totals, is_cycle ? TOTAL_FORCED_CYCLES : TOTAL_FULL, cost);
	if (is(row->kind, "mixed"))
		add(totals, TOTAL_MIXED, cost);
	if (is(row->cause, "Metadata GC Clear Soft References") ||
	    is(row->cause, "Last ditch collection"))
		add(totals, TOTAL_METADATA_LAST_RESORT, cost);
	if (is_explicit && !is_cycle && g_str_has_prefix(row->cause, "Heap "))
		move_to_gc_pauses(totals, cost);
}

/* `longest` has the most that one pause had of each cause. An older log has only single waits. */
static void read_why(struct totals *totals, const struct why *why, const struct maybe *longest,
		     const struct maybe *longest_in_kernel)
{
	for (unsigned int cause = 0; cause < GCTRACE_DELAY_COUNT; cause++) {
		const struct long_wait *wait = why_wait(why, cause);
		uint64_t wait_ns = MIN(wait ? wait->duration_ns.value : 0, why->ns[cause].value);

		add(totals, TOTAL_CAUSE + cause,
		    (struct cost){ why->ns[cause].value, 0, longest[cause].value ?: wait_ns });
	}
	for (unsigned int work = 0; work < GCTRACE_KERNEL_WORK_COUNT; work++)
		add(totals, TOTAL_KERNEL + work,
		    (struct cost){ why->kernel_ns[work].value, 0, longest_in_kernel[work].value });
	totals->of[TOTAL_MINOR_FAULTS].count += why->minor_faults.value;
	totals->of[TOTAL_MAJOR_FAULTS].count += why->major_faults.value;
}

/* What has not ended is in a running summary's sums, but in none of its histograms. */
static void read_what_is_open(struct totals *totals, const struct description *about,
			      const struct summary *summary)
{
	const struct why *why = &summary->current_pause.why;
	uint64_t pause_ns = summary->final ? 0 : summary->current_pause_ns.value;
	struct tally ended = { 0 };

	if (pause_ns) {
		add_pauses(totals, profile_of(about), summary->current_pause.operation,
			   (struct cost){ pause_ns, 1, pause_ns });
		totals->of[TOTAL_SLOW_PAUSES].count++;
		read_why(totals, why, why->ns, why->kernel_ns);
	}
	tally_merge_all(&ended, summary, HISTOGRAM_STALL);

	uint64_t stalls_ns = excess(summary->stalled_ns.value, ended.sum_ns);
	bool is_concurrent = is(about->collector, "ZGC") || is(about->collector, "Shenandoah");

	if (stalls_ns)
		add(totals, is_concurrent ? TOTAL_ALLOCATION_STALLS : TOTAL_JNI_STALLS,
		    (struct cost){ stalls_ns, 1, MIN(stalls_ns, summary->traced_ns.value) });
}

const struct delay *delay_of(const struct summary *summary, enum gctrace_process_delay kind)
{
	for (size_t i = 0; i < summary->delays.count; i++)
		if (is(summary->delays.items[i].kind,
		       words_of(gctranslate_process_delay, known(kind)).text))
			return &summary->delays.items[i];
	return NULL;
}

void totals_read(struct totals *totals, const struct description *about,
		 const struct summary *summary)
{
	*totals = (struct totals){ 0 };
	totals->of[TOTAL_TRACED].ns = summary->traced_ns.value;
	totals->of[TOTAL_CPU].ns = summary->cpu_ns.value;
	totals->of[TOTAL_ANY_STALLED].ns = summary->any_stalled_ns.value;
	totals->of[TOTAL_ALLOCATED_BYTES].count = summary->figures[FIGURE_ALLOCATED_BYTES].value;
	totals->of[TOTAL_ALLOCATED_BYTES].ns = summary->figures[FIGURE_ALLOCATION_NS].value;
	totals->of[TOTAL_PROMOTED_BYTES].count = summary->figures[FIGURE_PROMOTED_BYTES].value;
	for (size_t i = 0; i < summary->histograms.count; i++)
		read_histogram(totals, about, &summary->histograms.items[i]);
	for (size_t i = 0; i < summary->counts[COUNT_COLLECTIONS].count; i++)
		read_collections(totals, about, &summary->counts[COUNT_COLLECTIONS].items[i]);
	for (size_t i = 0; i < summary->counts[COUNT_FAILURES].count; i++)
		add(totals, TOTAL_FAILED, cost_of_row(&summary->counts[COUNT_FAILURES].items[i]));
	read_why(totals, &summary->why, summary->why_max_ns, summary->kernel_max_ns);
	read_what_is_open(totals, about, summary);
	for (unsigned int kind = 0; kind < GCTRACE_PROCESS_DELAY_COUNT; kind++) {
		const struct delay *delay = delay_of(summary, kind);

		if (delay)
			totals->of[TOTAL_DELAY + kind] =
				(struct cost){ delay->total_ns.value, 0,
					       delay->longest.duration_ns.value };
	}
}

/* Only the longest of the whole run is kept, so that of a part of it has to be bounded. */
void totals_subtract(struct totals *totals, const struct totals *earlier)
{
	uint64_t pauses = excess(totals->of[TOTAL_PAUSES].count, earlier->of[TOTAL_PAUSES].count);
	bool had_slow_pause =
		totals->of[TOTAL_SLOW_PAUSES].count > earlier->of[TOTAL_SLOW_PAUSES].count;

	for (unsigned int total = 0; total < TOTAL_COUNT; total++) {
		struct cost *cost = &totals->of[total];
		const struct cost *before = &earlier->of[total];

		cost->ns = excess(cost->ns, before->ns);
		cost->count = excess(cost->count, before->count);
		if (cost->longest_ns <= before->longest_ns && cost->count)
			cost->longest_ns = cost->ns / cost->count;
		else if (cost->longest_ns <= before->longest_ns && !had_slow_pause)
			cost->longest_ns = MIN(cost->ns / MAX(pauses, RECURRING), FELT_ONCE_NS - 1);
		cost->longest_ns = MIN(cost->longest_ns, cost->ns);
	}
}
