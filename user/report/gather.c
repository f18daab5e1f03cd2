#include "report/gather.h"

#include "report/bracket.h"
#include "report/excerpt.h"

struct coverage *coverage_new(const struct record *record, const struct range *range, bool rebuild)
{
	struct coverage *coverage = g_new0(struct coverage, 1);

	coverage->target.id = record->target.value;
	coverage->target.pid = record->pid.value;
	coverage->target.notes = g_ptr_array_new_with_free_func(g_free);
	coverage->target.first_ns = UINT64_MAX;
	coverage->first_pause_ns = UINT64_MAX;
	coverage->lowest_gc_id = UINT64_MAX;
	coverage->rebuild = rebuild_new();
	coverage->needs_rebuild = rebuild || range;
	coverage->excerpt = range ? excerpt_new(*range) : NULL;
	return coverage;
}

void coverage_free(struct coverage *coverage)
{
	record_free(coverage->target.attach);
	record_free(coverage->target.summary);
	record_free(coverage->target.unended);
	g_ptr_array_unref(coverage->target.notes);
	record_free(coverage->open_pause);
	record_free(coverage->saved);
	record_free(coverage->reported);
	record_free(coverage->counts);
	g_clear_pointer(&coverage->excerpt, excerpt_free);
	g_clear_pointer(&coverage->rebuild, rebuild_free);
	g_free(coverage);
}

static void take_summary(struct coverage *coverage, const struct record *record)
{
	const struct summary *saved = coverage->saved ? &coverage->saved->summary : NULL;

	if (saved && !record->summary.final &&
	    (saved->final || saved->traced_ns.value > record->summary.traced_ns.value))
		return;
	record_free(coverage->saved);
	coverage->saved = record_share(record);
	if (record->summary.final && !coverage->needs_rebuild && coverage->rebuild) {
		coverage->counts = rebuild_counts(coverage->rebuild);
		g_clear_pointer(&coverage->rebuild, rebuild_free);
	}
}

static void take_event(struct coverage *coverage, const struct record *event, bool is_chosen)
{
	const struct collection *collection = &event->collection;

	coverage->events_end_ns = MAX(coverage->events_end_ns, range_of(event).until_ns);
	coverage->has_ranked_events |= event->type == RECORD_COMPILE;
	if (event->type == RECORD_PAUSE) {
		coverage->pauses++;
		coverage->first_pause_ns = MIN(coverage->first_pause_ns, event->time_ns.value);
		if (event->pause.duration_ns.value >= OPEN_PAUSE_NS)
			coverage->long_pause_ns =
				MAX(coverage->long_pause_ns, event->time_ns.value);
		if (event->time_ns.value >= coverage->last_pause_ns) {
			coverage->last_pause_ns = event->time_ns.value;
			coverage->last_pause_duration_ns = event->pause.duration_ns.value;
		}
	}
	if (event->type == RECORD_COLLECTION && collection->gc_id.known) {
		coverage->collections++;
		coverage->lowest_gc_id = MIN(coverage->lowest_gc_id, collection->gc_id.value);
		coverage->highest_gc_id = MAX(coverage->highest_gc_id, collection->gc_id.value);
		coverage->has_domains |= collection->domain.known;
		coverage->has_ranked_events |= collection->trigger_stack.count > 0;
	}
	if (coverage->rebuild && is_chosen)
		rebuild_add(coverage->rebuild, event);
}

static void take_open_pause(struct coverage *coverage, const struct record *record)
{
	if (coverage->open_pause && coverage->open_pause->time_ns.value > record->time_ns.value)
		return;
	record_free(coverage->open_pause);
	coverage->open_pause = record_share(record);
}

static int names_in(const struct record *attach)
{
	return !!attach->description.kubernetes.pod + !!attach->description.kubernetes.container;
}

/* A target's `attach` records are all the same, but for Kubernetes names that came late. */
static void take_attach(struct target_report *target, const struct record *record)
{
	if (target->attach && names_in(target->attach) >= names_in(record))
		return;
	record_free(target->attach);
	target->attach = record_share(record);
}

static void take_record(struct coverage *coverage, const struct record *record, bool is_chosen)
{
	struct target_report *target = &coverage->target;

	target->first_ns = MIN(target->first_ns, record->time_ns.value);
	target->last_ns = MAX(target->last_ns, range_of(record).until_ns);
	if (record->type == RECORD_ATTACH) {
		take_attach(target, record);
		return;
	}
	if (record->type == RECORD_SUMMARY) {
		take_summary(coverage, record);
	} else if (record->type == RECORD_DETACH) {
		coverage->detached = true;
		coverage->detach_ns = record->time_ns.value;
		coverage->oom_killed = record->detach.oom_killed;
	} else if (record->type == RECORD_OPEN_PAUSE) {
		take_open_pause(coverage, record);
	} else {
		take_event(coverage, record, is_chosen);
	}
	if (coverage->excerpt)
		excerpt_add(coverage->excerpt, record, is_chosen);
}

void coverage_add(struct coverage *coverage, const struct record *record, bool is_chosen)
{
	if (record->type == RECORD_SUMMARY && record->summary.excerpt) {
		record_free(coverage->reported);
		coverage->reported = record_share(record);
	} else {
		take_record(coverage, record, is_chosen);
	}
}

/*
 * A summary that has a pause open shows how long that has lasted, even where rotation has taken its
 * `open_pause` record.
 */
static void take_current_pause(struct coverage *coverage)
{
	const struct record *saved = coverage->saved;

	if (!saved || saved->summary.final || !saved->summary.current_pause_ns.value ||
	    coverage->last_pause_ns + coverage->last_pause_duration_ns > saved->time_ns.value ||
	    (coverage->open_pause && coverage->open_pause->time_ns.value > saved->time_ns.value))
		return;

	struct record *open = record_share(saved);

	open->type = RECORD_OPEN_PAUSE;
	open->time_ns.value -= MIN(saved->summary.current_pause_ns.value, saved->time_ns.value);
	open->pause = saved->summary.current_pause;
	open->pause.duration_ns = saved->summary.current_pause_ns;
	record_free(coverage->open_pause);
	coverage->open_pause = open;
}

static void take_unended_pause(struct coverage *coverage, const struct range *range)
{
	if (range)
		take_current_pause(coverage);
	if (range && coverage->open_pause && coverage->open_pause->time_ns.value >= range->until_ns)
		return;

	struct record *pause = coverage->target.unended = coverage_unended_pause(coverage);

	if (pause)
		take_record(coverage, pause, !range || range_meets(*range, range_of(pause)));
}

void coverage_finish(struct coverage *coverage, const struct range *range)
{
	const struct record *reported = coverage->reported;

	/* It may lie beside the log that it was made from, and must not stand in for that. */
	if (reported && !coverage->saved && coverage->pauses <= pauses_in(reported))
		take_record(coverage, reported, false);
	take_unended_pause(coverage, range);
}
