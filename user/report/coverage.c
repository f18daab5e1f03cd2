#include "report/coverage.h"

#include "base/clock.h"
#include "model/histogram.h"
#include "output/text/text.h"

#include <inttypes.h>
#include <stdarg.h>

static __attribute__((format(printf, 2, 3))) void note(struct evidence *evidence,
						       const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_ptr_array_add(evidence->account.notes, g_strdup_vprintf(format, args));
	va_end(args);
}

static int utc_text(char *buffer, size_t size, uint64_t ns)
{
	time_t seconds = (time_t)(ns / NS_PER_S);
	struct tm utc;

	return (int)strftime(buffer, size, "%FT%TZ", gmtime_r(&seconds, &utc));
}

#define UTC(ns) (words_of(utc_text, known(ns)).text)

static struct filters filters_of(const struct evidence *evidence)
{
	const struct record *attach = evidence->account.attach;

	return attach ? attach->description.filters : (struct filters){ 0 };
}

static uint64_t pauses_in(const struct record *summary)
{
	struct tally tally = { 0 };

	return tally_merge_all(&tally, &summary->summary, HISTOGRAM_PAUSE);
}

static bool goes_on_after_summary(const struct evidence *evidence)
{
	return !evidence->saved->summary.final &&
	       evidence->events_end_ns > evidence->saved->time_ns.value;
}

/* Only a summary can vouch for that: each file of a rotated set has the same attach record. */
static bool holds_every_pause(const struct evidence *evidence)
{
	return evidence->saved && !goes_on_after_summary(evidence) &&
	       pauses_in(evidence->saved) <= evidence->pauses;
}

static void use_saved(struct evidence *evidence)
{
	const struct record *saved = evidence->saved;
	struct filters filters = filters_of(evidence);
	uint64_t counted = pauses_in(saved);

	evidence->account.summary = record_share(saved);
	if (!saved->summary.final)
		note(evidence, "the log has no final summary; this is its last one, of %s",
		     UTC(saved->time_ns.value));
	if (goes_on_after_summary(evidence))
		note(evidence, "events after that, up to %s, are not counted",
		     UTC(evidence->events_end_ns));
	if (goes_on_after_summary(evidence) &&
	    evidence->last_pause.time_ns + evidence->last_pause.value > saved->time_ns.value)
		note(evidence, "the last pause, one of those, began at %s and took %s",
		     UTC(evidence->last_pause.time_ns),
		     DURATION(known(evidence->last_pause.value)));
	if (filters.summary_only)
		note(evidence, "traced with --summary, so the log has no single events");
	else if (filters.slower_than_ns.value)
		note(evidence,
		     "traced with --slower-than %s: the summary counts every pause, and the log "
		     "lists %" PRIu64 " of them",
		     DURATION(filters.slower_than_ns), evidence->pauses);
	else if (evidence->pauses < counted)
		note(evidence,
		     "the summary counts all %" PRIu64 " pauses since the attach; these files hold "
		     "%" PRIu64 " of them, and --rebuild summarises just those",
		     counted, evidence->pauses);
}

static void note_gaps(struct evidence *evidence)
{
	struct filters filters = filters_of(evidence);
	uint64_t ids = evidence->highest_gc_id - evidence->lowest_gc_id + 1;

	if (filters.slower_than_ns.value)
		note(evidence, "traced with --slower-than %s: shorter events are in no figure here",
		     DURATION(filters.slower_than_ns));
	else if (evidence->collections && !evidence->has_domains && ids > evidence->collections)
		note(evidence,
		     "of GC ids %" PRIu64 " to %" PRIu64 ", no record for %" PRIu64
		     ": a file is missing, or they were lost or had not ended",
		     evidence->lowest_gc_id, evidence->highest_gc_id, ids - evidence->collections);
	if (!evidence->saved)
		note(evidence, "only a summary record says how many events were lost");
	else if (evidence->saved->summary.lost.value)
		note(evidence, "from the attach to %s, %" PRIu64 " events were lost",
		     UTC(evidence->saved->time_ns.value), evidence->saved->summary.lost.value);
	if (evidence->has_ranked_events)
		note(evidence, "the top stacks and methods are only in a summary record");
}

static const char *reason_to_rebuild(const struct evidence *evidence, bool asked)
{
	if (asked)
		return "as asked";
	return evidence->saved ? "as they go on after the last summary record"
			       : "as the log has no summary record";
}

static void use_events(struct evidence *evidence, bool asked, bool from_attach)
{
	struct account *account = &evidence->account;
	struct maybe gc_threads =
		account->attach ? account->attach->description.gc_threads : (struct maybe){ 0 };
	struct record *record = rebuild_summary(evidence->rebuild, gc_threads);

	record->target = known(evidence->target);
	record->pid = known(account->pid);
	record->time_ns = known(account->last_ns);
	record->summary.final = true;
	record->summary.traced_ns = known(account->last_ns - account->first_ns);
	account->summary = record;
	note(evidence, "rebuilt from events, %s", reason_to_rebuild(evidence, asked));
	note(evidence, "the time traced is from the %s, at %s, to the %s, at %s",
	     from_attach ? "attach" : "first event", UTC(account->first_ns),
	     evidence->detached ? "detach" : "last record", UTC(account->last_ns));
	note_gaps(evidence);
}

void evidence_weigh(struct evidence *evidence, bool rebuild)
{
	struct account *account = &evidence->account;
	struct filters filters = filters_of(evidence);
	bool from_attach = account->attach && (holds_every_pause(evidence) || evidence->pauses < 2);

	/* An old attach record is repeated in each rotated file, and vouches for no time since. */
	if (!from_attach && evidence->pauses)
		account->first_ns = evidence->first_pause_ns;
	if (!account->attach)
		note(evidence,
		     "the log has no attach record, so its runtime and filters are unknown");
	/* Filtered events cannot stand in for a summary, even for one that is out of date. */
	if (evidence->saved && !rebuild &&
	    (!goes_on_after_summary(evidence) || filters.slower_than_ns.value))
		use_saved(evidence);
	else if (!filters.summary_only)
		use_events(evidence, rebuild, from_attach);
	else
		note(evidence,
		     "traced with --summary, so there are no events to rebuild one from%s",
		     evidence->saved ? "" : ", and the log ends before its first summary");
	if (filters.pauses_only)
		note(evidence, "traced with --pauses-only: there are no collections or causes");
}
