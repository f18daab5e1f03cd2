#include "report/coverage.h"

#include "base/clock.h"
#include "model/histogram.h"
#include "model/words.h"
#include "report/bracket.h"

#include <inttypes.h>

static int utc_text(char *buffer, size_t size, uint64_t ns)
{
	time_t seconds = (time_t)(ns / NS_PER_S);
	struct tm utc;

	return (int)strftime(buffer, size, "%FT%TZ", gmtime_r(&seconds, &utc));
}

#define UTC(ns) (words_of(utc_text, known(ns)).text)

struct filters coverage_filters(const struct coverage *coverage)
{
	const struct record *attach = coverage->target.attach;

	return attach ? attach->description.filters : (struct filters){ 0 };
}

static bool goes_on_after_summary(const struct coverage *coverage)
{
	return !coverage->saved->summary.final &&
	       coverage->events_end_ns > coverage->saved->time_ns.value;
}

bool coverage_holds_every_pause(const struct coverage *coverage)
{
	return coverage->saved && !goes_on_after_summary(coverage) &&
	       pauses_in(coverage->saved) <= coverage->pauses;
}

static bool has_known_name(const struct histogram *histogram)
{
	for (enum histogram_kind kind = HISTOGRAM_PAUSE; kind < HISTOGRAM_KIND_END; kind++)
		if (histogram_is(histogram, kind))
			return true;
	return false;
}

static void note_unknown_histograms(struct coverage *coverage)
{
	const struct summary *summary = &coverage->saved->summary;
	const struct histogram *first = NULL;
	size_t count = 0;

	for (size_t i = 0; i < summary->histograms.count; i++)
		if (!has_known_name(&summary->histograms.items[i]) && !count++)
			first = &summary->histograms.items[i];
	if (first)
		target_note(
			&coverage->target,
			"no table or total has the histogram \"%.64s\"%s, as this gctrace does not "
			"know the name",
			first->name ? first->name : "", count > 1 ? ", or others like it" : "");
}

static void use_saved(struct coverage *coverage)
{
	const struct record *saved = coverage->saved;
	struct filters filters = coverage_filters(coverage);
	uint64_t counted = pauses_in(saved);

	coverage->target.summary = record_share(saved);
	if (saved->summary.excerpt) {
		coverage->target.first_ns = range_of_summary(saved).since_ns;
		target_note(&coverage->target,
			    "this is the summary that an earlier report made of the time %s",
			    RANGE(range_of_summary(saved)));
		return;
	}
	if (!saved->summary.final)
		target_note(&coverage->target,
			    "the log has no final summary; this is its last one, of %s",
			    UTC(saved->time_ns.value));
	if (goes_on_after_summary(coverage))
		target_note(&coverage->target, "events after that, up to %s, are not counted",
			    UTC(coverage->events_end_ns));
	if (goes_on_after_summary(coverage) &&
	    coverage->last_pause_ns + coverage->last_pause_duration_ns > saved->time_ns.value)
		target_note(&coverage->target,
			    "the last pause, one of those, began at %s and took %s",
			    UTC(coverage->last_pause_ns),
			    DURATION(known(coverage->last_pause_duration_ns)));
	if (filters.summary_only)
		target_note(&coverage->target,
			    "traced with --summary, so the log has no single events");
	else if (filters.slower_than_ns.value)
		target_note(
			&coverage->target,
			"traced with --slower-than %s: the summary counts every pause, and the log "
			"lists %" PRIu64 " of them",
			DURATION(filters.slower_than_ns), coverage->pauses);
	else if (coverage->pauses < counted)
		target_note(&coverage->target,
			    "the summary counts all %" PRIu64
			    " pauses since the attach; these files hold "
			    "%" PRIu64 " of them, and --rebuild summarises just those",
			    counted, coverage->pauses);
	note_unknown_histograms(coverage);
}

void coverage_note_short_events(struct coverage *coverage)
{
	target_note(&coverage->target,
		    "traced with --slower-than %s: shorter events are in no figure here",
		    DURATION(coverage_filters(coverage).slower_than_ns));
}

void coverage_note_missing_ids(struct coverage *coverage, uint64_t lowest, uint64_t highest,
			       uint64_t missing)
{
	target_note(&coverage->target,
		    "of GC ids %" PRIu64 " to %" PRIu64 ", no record for %" PRIu64
		    ": a file is missing, or they were lost or had not ended",
		    lowest, highest, missing);
}

void coverage_note_filters(struct coverage *coverage)
{
	if (!coverage->target.attach)
		target_note(&coverage->target,
			    "the log has no attach record, so its runtime and filters are unknown");
	if (coverage_filters(coverage).pauses_only)
		target_note(&coverage->target,
			    "traced with --pauses-only: there are no collections or causes");
}

static void note_gaps(struct coverage *coverage)
{
	struct filters filters = coverage_filters(coverage);
	uint64_t ids = coverage->highest_gc_id - coverage->lowest_gc_id + 1;

	if (filters.slower_than_ns.value)
		coverage_note_short_events(coverage);
	else if (coverage->collections && !coverage->has_domains && ids > coverage->collections)
		coverage_note_missing_ids(coverage, coverage->lowest_gc_id, coverage->highest_gc_id,
					  ids - coverage->collections);
	if (coverage->saved && !filters.slower_than_ns.value && !goes_on_after_summary(coverage) &&
	    !coverage_holds_every_pause(coverage))
		target_note(
			&coverage->target,
			"these files lack %" PRIu64 " of the %" PRIu64 " pauses since the attach",
			pauses_in(coverage->saved) - coverage->pauses, pauses_in(coverage->saved));
	if (!coverage->saved)
		target_note(&coverage->target,
			    "only a summary record says how many events were lost");
	else if (coverage->saved->summary.lost.value)
		target_note(
			&coverage->target, "from the attach to %s, %" PRIu64 " events were lost",
			UTC(coverage->saved->time_ns.value), coverage->saved->summary.lost.value);
	if (coverage->has_ranked_events)
		target_note(&coverage->target,
			    "the top stacks and methods are only in a summary record");
}

static const char *reason_to_rebuild(const struct coverage *coverage, bool asked)
{
	if (asked)
		return "as asked";
	return coverage->saved ? "as they go on after the last summary record"
			       : "as the log has no summary record";
}

void coverage_rebuild(struct coverage *coverage)
{
	struct target_report *target = &coverage->target;
	struct record *record = rebuild_summary(coverage->rebuild, target->attach);

	record->target = known(coverage->target.id);
	record->pid = known(target->pid);
	record->time_ns = known(target->last_ns);
	record->summary.final = true;
	record->summary.traced_ns = known(target->last_ns - target->first_ns);
	/* Only the tracer knew whether it would have seen every stall. */
	record->summary.stalled_ns.known |=
		coverage->saved && coverage->saved->summary.stalled_ns.known;
	record->summary.oom_killed = coverage->oom_killed;
	target->summary = record;
	coverage->is_rebuilt = true;
}

static void use_events(struct coverage *coverage, bool asked, bool from_attach)
{
	struct target_report *target = &coverage->target;

	coverage_rebuild(coverage);
	target->summary->summary.incomplete = coverage_filters(coverage).slower_than_ns.value;
	coverage->is_whole = from_attach;
	target_note(&coverage->target, "rebuilt from events, %s",
		    reason_to_rebuild(coverage, asked));
	target_note(&coverage->target, "the time traced is from the %s, at %s, to the %s, at %s",
		    from_attach ? "attach" : "first event", UTC(target->first_ns),
		    coverage->detached ? "detach" : "last record", UTC(target->last_ns));
	note_gaps(coverage);
	if (coverage->saved && coverage->saved->summary.allocations.unsampled_bytes.known) {
		/* No event has them. */
		target->summary->summary.allocations = coverage->saved->summary.allocations;
		target_note(&coverage->target,
			    "the allocations are those from the attach to the summary of %s",
			    UTC(coverage->saved->time_ns.value));
	}
}

struct record *coverage_unended_pause(struct coverage *coverage)
{
	const struct record *open = coverage->open_pause, *saved = coverage->saved;

	if (!open || open->time_ns.value <= coverage->long_pause_ns)
		return NULL;
	/* --slower-than may have left its pause record out. */
	if (!open->pause.domain.known && open->time_ns.value < coverage->last_pause_ns)
		return NULL;
	if (saved && !saved->summary.current_pause_ns.known &&
	    saved->time_ns.value > open->time_ns.value + open->pause.duration_ns.value)
		return NULL;

	struct record *pause = record_share(open);

	pause->type = RECORD_PAUSE;
	pause->pause.unfinished = true;
	target_note(&coverage->target,
		    "the log has no end for the pause that began at %s; it lasted at least %s",
		    UTC(open->time_ns.value), DURATION(open->pause.duration_ns));
	return pause;
}

void coverage_choose_summary(struct coverage *coverage, bool rebuild)
{
	struct target_report *target = &coverage->target;
	struct filters filters = coverage_filters(coverage);
	bool from_attach =
		target->attach && (coverage_holds_every_pause(coverage) || coverage->pauses < 2);

	/* An old attach record is repeated in each rotated file, and vouches for no time since. */
	if (!from_attach && coverage->pauses)
		target->first_ns = coverage->first_pause_ns;
	/* Filtered events cannot stand in for a summary, even for one that is out of date. */
	if (coverage->saved && !rebuild &&
	    (!goes_on_after_summary(coverage) || filters.slower_than_ns.value))
		use_saved(coverage);
	else if (!filters.summary_only)
		use_events(coverage, rebuild, from_attach);
	else
		target_note(&coverage->target,
			    "traced with --summary, so there are no events to rebuild one from%s",
			    coverage->saved ? "" : ", and the log ends before its first summary");
	coverage_note_filters(coverage);
}
