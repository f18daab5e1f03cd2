#include "report/excerpt.h"

#include "base/clock.h"
#include "diagnose/cost.h"
#include "diagnose/diagnose.h"
#include "model/allocations.h"
#include "model/histogram.h"
#include "report/bracket.h"
#include "report/conclusions.h"

#include <inttypes.h>

/* In sums over more than this many times the range, what happened in it may not show. */
#define DILUTED 2.0
/* Sums over this much of it, or up to that much, may stand for it. */
#define LEAST_FIT 0.8
#define MOST_FIT 1.25
/* A sum of short stalls is of this long after its time. */
#define SUM_SPAN_NS NS_PER_S

struct excerpt {
	struct range range;
	struct bracket bracket;
	uint64_t first_record_ns; /* inside the range or not */
	/* The sums of short stalls that span its begin, and its end. */
	uint64_t summed_at_begin_ns;
	uint64_t summed_at_end_ns;

	/* The rest is of the events that belong to the range. */
	uint64_t pauses;
	struct range longest_pause;
	struct range waits;	 /* from the first pause or stall to the end of the last */
	struct tallies *outside; /* the parts of those that are not in the range */
	uint64_t collections;
	struct range gc_ids;
	/* The nearest on each side. */
	struct maybe gc_id_before;
	struct maybe gc_id_after;
};

struct excerpt *excerpt_new(struct range range)
{
	struct excerpt *excerpt = g_new(struct excerpt, 1);

	*excerpt = (struct excerpt){ .range = range,
				     .first_record_ns = UINT64_MAX,
				     .waits = NO_TIME,
				     .outside = tallies_new(),
				     .gc_ids = NO_TIME };
	return excerpt;
}

void excerpt_free(struct excerpt *excerpt)
{
	bracket_clear(&excerpt->bracket);
	tallies_free(excerpt->outside);
	g_free(excerpt);
}

static void add_wait(struct excerpt *excerpt, struct range span, enum histogram_kind kind,
		     const char *label)
{
	uint64_t outside_ns =
		range_length_ns(span) - range_length_ns(range_within(span, excerpt->range));

	range_include(&excerpt->waits, span);
	if (outside_ns)
		tallies_add(excerpt->outside,
			    &(struct histogram){ .name = histogram_name(kind), .label = label },
			    outside_ns);
}

static void add_gc_id(struct excerpt *excerpt, uint64_t id, struct range span, bool is_chosen)
{
	if (is_chosen) {
		excerpt->collections++;
		range_include(&excerpt->gc_ids, (struct range){ id, id + 1 });
	} else if (span.since_ns < excerpt->range.since_ns) {
		excerpt->gc_id_before = known(MAX(excerpt->gc_id_before.value, id));
	} else if (!excerpt->gc_id_after.known || id < excerpt->gc_id_after.value) {
		excerpt->gc_id_after = known(id);
	}
}

static void add_summed_stalls(struct excerpt *excerpt, uint64_t time_ns, uint64_t sum_ns)
{
	struct range range = excerpt->range;

	if (time_ns < range.since_ns && range.since_ns - time_ns < SUM_SPAN_NS)
		excerpt->summed_at_begin_ns += sum_ns;
	else if (time_ns < range.until_ns && range.until_ns - time_ns < SUM_SPAN_NS)
		excerpt->summed_at_end_ns += sum_ns;
}

void excerpt_add(struct excerpt *excerpt, const struct record *record, bool is_chosen)
{
	struct range span = range_of(record);

	excerpt->first_record_ns = MIN(excerpt->first_record_ns, span.since_ns);
	if (record->type == RECORD_SUMMARY)
		bracket_add(&excerpt->bracket, excerpt->range, record);
	if (record->type == RECORD_COLLECTION && record->collection.gc_id.known)
		add_gc_id(excerpt, record->collection.gc_id.value, span, is_chosen);
	if (record->type == RECORD_STALL && record->stall.count.known)
		add_summed_stalls(excerpt, span.since_ns, record->stall.duration_ns.value);
	if (record->type == RECORD_STALL && is_chosen)
		add_wait(excerpt, span, HISTOGRAM_STALL, record->stall.kind);
	if (record->type != RECORD_PAUSE || !is_chosen)
		return;
	excerpt->pauses++;
	add_wait(excerpt, span, HISTOGRAM_PAUSE, record->pause.operation);
	if (range_length_ns(span) >= range_length_ns(excerpt->longest_pause))
		excerpt->longest_pause = span;
}

/* Leaves the totals with the time inside the range. Counts and lengths stay those of the whole. */
static void cut_at_edges(struct target_report *target, const struct excerpt *excerpt)
{
	struct summary *summary = &target->summary->summary;
	g_autoptr(record_t) outside = record_new(RECORD_SUMMARY);

	tallies_store(excerpt->outside, outside);
	for (size_t i = 0; i < outside->summary.histograms.count; i++) {
		const struct histogram *part = &outside->summary.histograms.items[i];

		for (size_t j = 0; j < summary->histograms.count; j++) {
			struct histogram *whole = &summary->histograms.items[j];

			if (!g_strcmp0(whole->name, part->name) &&
			    !g_strcmp0(whole->label, part->label))
				whole->sum_ns.value -= part->sum_ns.value;
		}
	}
	summary->stopped_ns.value -= outside->summary.stopped_ns.value;
	summary->stalled_ns.value -= outside->summary.stalled_ns.value;
	summary->any_stalled_ns.value =
		MIN(summary->any_stalled_ns.value,
		    MIN(summary->stalled_ns.value, summary->traced_ns.value));
	if (outside->summary.histograms.count)
		target_note(target,
			    "pauses or stalls cross the range's edge: the totals leave out the %s "
			    "outside it, and their lengths, causes and findings do not",
			    DURATION(known(outside->summary.stopped_ns.value +
					   outside->summary.stalled_ns.value)));
}

/* One edge leaves some stalls out and the other takes too many, so the errors do not add up. */
static void note_summed_stalls(struct target_report *target, const struct excerpt *excerpt)
{
	uint64_t error_ns = MAX(excerpt->summed_at_begin_ns, excerpt->summed_at_end_ns);

	if (error_ns)
		target_note(target,
			    "short stalls are added up each second, and a sum counts where it "
			    "begins, so the time stalled may be off by up to %s",
			    DURATION(known(error_ns)));
}

/* Returns whether so much is missing that the figures are only lower bounds. */
static bool note_gaps(struct coverage *coverage)
{
	const struct excerpt *excerpt = coverage->excerpt;
	struct filters filters = coverage_filters(coverage);
	uint64_t counted = bracket_pauses_inside(&excerpt->bracket);
	struct range ids = {
		excerpt->gc_id_before.known ? excerpt->gc_id_before.value + 1
					    : excerpt->gc_ids.since_ns,
		excerpt->gc_id_after.known ? excerpt->gc_id_after.value : excerpt->gc_ids.until_ns,
	};
	uint64_t missing =
		coverage->has_domains ? 0 : excess(range_length_ns(ids), excerpt->collections);

	if (filters.slower_than_ns.value) {
		coverage_note_short_events(coverage);
		return true;
	}
	if (counted > excerpt->pauses)
		target_note(&coverage->target,
			    "these files lack at least %" PRIu64 " of the range's pauses",
			    counted - excerpt->pauses);
	else if (missing)
		coverage_note_missing_ids(coverage, ids.since_ns, ids.until_ns - 1, missing);
	/* A concurrent cycle that is abandoned or still running leaves a gap of one. */
	return counted > excerpt->pauses || missing > 1 + excerpt->collections / 20;
}

static void take_allocations(struct target_report *target, const struct record *around, bool fits)
{
	if (!fits || !around->summary.allocations.unsampled_bytes.known) {
		target_note(target, "the allocations are left out, as no two summary records fit "
				    "the range; --interval writes more of them");
		return;
	}
	allocations_merge(target->summary, &around->summary.allocations,
			  &(struct allocations){ 0 });
	target_note(target, "the allocations are those between the summary records, %s",
		    RANGE(range_of_summary(around)));
}

static void note_losses(struct target_report *target, const struct record *around)
{
	struct range covered = { target->first_ns, target->last_ns };

	if (around && around->summary.lost.value)
		target_note(target, "%s, %" PRIu64 " events were lost",
			    RANGE(range_of_summary(around)), around->summary.lost.value);
	else if (around && around->summary.lost.known &&
		 range_contains(range_of_summary(around), covered))
		target->summary->summary.lost = known(0);
	else
		target_note(target, "only a summary record says how many events were lost");
}

static bool stands_for(const struct record *around, struct range range)
{
	struct range counted = around ? range_of_summary(around) : NO_TIME;
	uint64_t ns = range_length_ns(range);

	return ratio(range_length_ns(range_within(counted, range)), ns) >= LEAST_FIT &&
	       ratio(range_length_ns(counted), ns) <= MOST_FIT;
}

static void use_events(struct coverage *coverage, struct range covered, const struct record *around)
{
	struct target_report *target = &coverage->target;
	const struct record *saved = coverage->saved;
	bool fits = stands_for(around, covered);
	bool is_wider = around && range_contains(range_of_summary(around), covered);

	target->first_ns = covered.since_ns;
	target->last_ns = covered.until_ns;
	coverage_rebuild(coverage);
	target_note(target, "rebuilt from the events %s", RANGE(covered));
	target->summary->summary.incomplete = note_gaps(coverage);
	target->summary->summary.dropped_probes =
		around ? around->summary.dropped_probes : saved && saved->summary.dropped_probes;
	note_losses(target, around);
	if (saved && saved->summary.allocations.unsampled_bytes.known)
		take_allocations(target, around, fits);

	/* The rules weigh whole pauses, and so must be given all the time that those took. */
	struct record basis = *target->summary;

	range_include(&covered, coverage->excerpt->waits);
	basis.time_ns = known(covered.until_ns);
	basis.summary.traced_ns = known(range_length_ns(covered));
	conclusions_from_events(coverage, &basis, fits ? around : NULL, is_wider ? around : NULL);
	cut_at_edges(target, coverage->excerpt);
	note_summed_stalls(target, coverage->excerpt);
}

static void use_difference(struct coverage *coverage, struct range asked, struct record *around)
{
	struct target_report *target = &coverage->target;
	struct range counted = range_of_summary(around);
	struct tally pauses = { 0 };
	struct record basis = *around;

	target->summary = around;
	target->first_ns = counted.since_ns;
	target->last_ns = counted.until_ns;
	target_note(target,
		    "traced with %s, so the figures are those between two summary records, %s; a "
		    "longest time may be an upper bound",
		    coverage_filters(coverage).summary_only ? "--summary" : "--slower-than",
		    RANGE(counted));
	/* A pause that was open at the earlier summary is in the histograms whole. */
	tally_merge_all(&pauses, &around->summary, HISTOGRAM_PAUSE);
	basis.summary.traced_ns.value += excess(pauses.sum_ns, around->summary.stopped_ns.value);
	diagnose(target->attach, &basis, around);
	if (ratio(range_length_ns(counted), range_length_ns(asked)) > DILUTED) {
		target_note(target,
			    "that is %s, of which the range is only %s: what is shown may have "
			    "happened outside it. --interval writes summaries more often",
			    DURATION(known(range_length_ns(counted))),
			    DURATION(known(range_length_ns(asked))));
		conclusions_doubt_the_rest(around, "the summaries are too far apart for the range");
		around->summary.allocations = (struct allocations){ 0 };
	} else if (ratio(range_length_ns(range_within(counted, asked)), range_length_ns(asked)) <
		   LEAST_FIT) {
		conclusions_doubt_the_rest(around, "the summaries cover only part of the range");
	}
}

/* Filtered events are few, but they are surely of the range, and have its worst pause. */
static bool events_say_more(const struct excerpt *excerpt, struct range asked,
			    const struct record *around)
{
	if (!around)
		return true;

	struct range counted = range_of_summary(around);
	uint64_t end_ns = excerpt->longest_pause.until_ns;

	return ratio(range_length_ns(counted), range_length_ns(asked)) > DILUTED ||
	       (excerpt->pauses && !range_contains(counted, (struct range){ end_ns, end_ns }));
}

static bool choose_summary(struct coverage *coverage, bool rebuild)
{
	struct target_report *target = &coverage->target;
	const struct excerpt *excerpt = coverage->excerpt;
	struct filters filters = coverage_filters(coverage);
	struct range traced = { target->first_ns, target->last_ns };

	if (coverage->saved)
		range_include(&traced, range_of_summary(coverage->saved));
	if (coverage->saved && range_contains(excerpt->range, traced)) {
		coverage_choose_summary(coverage, rebuild);
		conclusions_draw(coverage);
		return true;
	}

	struct range asked = range_within(excerpt->range, traced);
	g_autoptr(record_t) around = bracket_difference(&excerpt->bracket, excerpt->range);

	coverage->oom_killed &= excerpt->range.until_ns >= coverage->detach_ns;
	/* Every rotated file repeats the attach record, which so vouches for no time since. */
	if (!filters.summary_only && !filters.slower_than_ns.value &&
	    !coverage_holds_every_pause(coverage))
		asked.since_ns = MAX(asked.since_ns, excerpt->first_record_ns);
	if (!range_length_ns(asked) || (filters.summary_only && !around))
		return false;
	if (filters.summary_only ||
	    (filters.slower_than_ns.value && !rebuild && !events_say_more(excerpt, asked, around)))
		use_difference(coverage, asked, g_steal_pointer(&around));
	else
		use_events(coverage, asked, around);
	target->summary->summary.excerpt = true;
	coverage_note_filters(coverage);
	return true;
}

bool excerpt_summarise(struct coverage *coverage, bool rebuild)
{
	struct target_report *target = &coverage->target;
	struct range range = coverage->excerpt->range;

	g_ptr_array_insert(target->notes, 0, g_strconcat("the range is ", RANGE(range), NULL));
	if (choose_summary(coverage, rebuild))
		return true;
	if (!target->unended)
		return false;
	/* Its pause may well have lasted into the range. */
	target->first_ns = target->last_ns = MAX(range.since_ns, target->unended->time_ns.value);
	return true;
}
