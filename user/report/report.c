#include "report/report.h"

#include "output/join.h"
#include "report/conclusions.h"
#include "report/json_read.h"
#include "report/seen.h"

struct report {
	struct output output;
	struct report_options options;
	struct join *join;
	GHashTable *by_target;
	GPtrArray *targets;
	size_t histograms;
	struct seen *seen;
};

static guint coverage_hash(gconstpointer key)
{
	const struct coverage *coverage = key;

	return (guint)(coverage->target.id * 31 + coverage->target.pid);
}

static gboolean coverage_equal(gconstpointer first, gconstpointer second)
{
	const struct coverage *a = first, *b = second;

	return a->target.id == b->target.id && a->target.pid == b->target.pid;
}

static void coverage_free(gpointer data)
{
	struct coverage *coverage = data;

	record_free(coverage->target.attach);
	record_free(coverage->target.summary);
	record_free(coverage->target.unended);
	g_ptr_array_unref(coverage->target.notes);
	record_free(coverage->open_pause);
	record_free(coverage->saved);
	record_free(coverage->counts);
	g_clear_pointer(&coverage->rebuild, rebuild_free);
	g_free(coverage);
}

static struct coverage *coverage_for(struct report *report, const struct record *record)
{
	struct coverage key = { .target.pid = record->pid.value,
				.target.id = record->target.value };
	struct coverage *coverage = g_hash_table_lookup(report->by_target, &key);

	if (coverage)
		return coverage;
	coverage = g_memdup2(&key, sizeof(key));
	coverage->target.notes = g_ptr_array_new_with_free_func(g_free);
	coverage->target.first_ns = UINT64_MAX;
	coverage->first_pause_ns = UINT64_MAX;
	coverage->lowest_gc_id = UINT64_MAX;
	coverage->rebuild = rebuild_new();
	g_hash_table_add(report->by_target, coverage);
	g_ptr_array_add(report->targets, coverage);
	return coverage;
}

static void take_summary(struct report *report, struct coverage *coverage,
			 const struct record *record)
{
	const struct summary *saved = coverage->saved ? &coverage->saved->summary : NULL;

	if (saved && !record->summary.final &&
	    (saved->final || saved->traced_ns.value > record->summary.traced_ns.value))
		return;
	record_free(coverage->saved);
	coverage->saved = record_share(record);
	if (record->summary.final && !report->options.rebuild && coverage->rebuild) {
		report->histograms -= rebuild_histogram_count(coverage->rebuild);
		coverage->counts = rebuild_counts(coverage->rebuild);
		g_clear_pointer(&coverage->rebuild, rebuild_free);
	}
}

static uint64_t end_of(const struct record *record)
{
	switch (record->type) {
	case RECORD_PAUSE:
	case RECORD_OPEN_PAUSE:
		return record->time_ns.value + record->pause.duration_ns.value;
	case RECORD_COLLECTION:
		return record->time_ns.value + record->collection.duration_ns.value;
	case RECORD_STALL:
		if (record->stall.count.known ||
		    record->stall.lower_bound) /* a sum, not a stretch */
			return record->time_ns.value;
		return record->time_ns.value + record->stall.duration_ns.value;
	case RECORD_COMPILE:
		return record->time_ns.value + record->compile.duration_ns.value;
	default:
		return record->time_ns.value;
	}
}

static void take_event(struct report *report, struct coverage *coverage, const struct record *event)
{
	const struct collection *collection = &event->collection;

	coverage->events_end_ns = MAX(coverage->events_end_ns, end_of(event));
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
	if (coverage->rebuild) {
		report->histograms -= rebuild_histogram_count(coverage->rebuild);
		rebuild_add(coverage->rebuild, event);
		report->histograms += rebuild_histogram_count(coverage->rebuild);
	}
}

static void take_open_pause(struct coverage *coverage, const struct record *record)
{
	if (coverage->open_pause && coverage->open_pause->time_ns.value > record->time_ns.value)
		return;
	record_free(coverage->open_pause);
	coverage->open_pause = record_share(record);
}

static void report_write(struct output *output, const struct record *record)
{
	struct report *report = (struct report *)output;
	struct coverage *coverage = coverage_for(report, record);
	struct target_report *target = &coverage->target;

	target->first_ns = MIN(target->first_ns, record->time_ns.value);
	target->last_ns = MAX(target->last_ns, end_of(record));
	if (record->type == RECORD_ATTACH) {
		if (!target->attach)
			target->attach = record_share(record);
	} else if (record->type == RECORD_SUMMARY) {
		take_summary(report, coverage, record);
	} else if (record->type == RECORD_DETACH) {
		coverage->detached = true;
		coverage->oom_killed = record->detach.oom_killed;
	} else if (record->type == RECORD_OPEN_PAUSE) {
		take_open_pause(coverage, record);
	} else {
		take_event(report, coverage, record);
	}
}

static bool report_flush(struct output *output G_GNUC_UNUSED)
{
	return true;
}

/* The report outlives its join. */
static int report_output_close(struct output *output G_GNUC_UNUSED)
{
	return 0;
}

struct report *report_new(const struct report_options *options)
{
	struct report *report = g_new0(struct report, 1);

	report->output = (struct output){ report_write, report_flush, report_output_close };
	report->options = *options;
	report->join = join_new();
	report->by_target = g_hash_table_new(coverage_hash, coverage_equal);
	report->targets = g_ptr_array_new_with_free_func(coverage_free);
	report->seen = seen_new();
	join_add_output(report->join, &report->output);
	return report;
}

void report_free(struct report *report)
{
	g_clear_pointer(&report->join, join_close);
	g_clear_pointer(&report->seen, seen_free);
	g_hash_table_unref(report->by_target);
	g_ptr_array_unref(report->targets);
	g_free(report);
}

void report_add_output(struct report *report, struct output *output)
{
	join_add_output(report->join, output);
}

static bool take(struct record *taken, struct log_reader *reader, struct error *err)
{
	struct report *report = reader->context;
	g_autoptr(record_t) record = taken;

	if (!record_is_of_a_trace(record))
		return true;
	coverage_for(report, record);
	if (report->targets->len > REPORT_MAX_TARGETS)
		return fail(err, "there are more than the limit of %d targets; give fewer files",
			    REPORT_MAX_TARGETS);

	/* Each file of a rotated set has the same attach records, and only the first is used. */
	enum seen_outcome outcome =
		record->type == RECORD_ATTACH ? SEEN_NEW : seen_add(report->seen, record);

	reader->unremembered += outcome == SEEN_NO_ROOM;
	reader->repeated += outcome == SEEN_BEFORE;
	if (outcome == SEEN_BEFORE)
		return true;
	join_push(report->join, g_steal_pointer(&record));
	return report->histograms <= REPORT_MAX_HISTOGRAMS ||
	       fail(err, "the events have more than the limit of %d different names",
		    REPORT_MAX_HISTOGRAMS);
}

struct log_reader report_reader(struct report *report, const char *name)
{
	return (struct log_reader){ .name = name, .take = take, .context = report };
}

static int time_order(gconstpointer first, gconstpointer second)
{
	const struct target_report *a = *(struct target_report *const *)first;
	const struct target_report *b = *(struct target_report *const *)second;

	if (a->first_ns != b->first_ns)
		return a->first_ns < b->first_ns ? -1 : 1;
	return (a->pid > b->pid) - (a->pid < b->pid);
}

const GPtrArray *report_close(struct report *report)
{
	g_clear_pointer(&report->join, join_close);
	g_clear_pointer(&report->seen, seen_free);
	g_ptr_array_sort(report->targets, time_order);
	for (guint i = 0; i < report->targets->len; i++) {
		struct coverage *coverage = report->targets->pdata[i];

		coverage->target.unended = coverage_unended_pause(coverage);
		if (coverage->target.unended)
			take_event(report, coverage, coverage->target.unended);
		coverage_choose_summary(coverage, report->options.rebuild);
		conclusions_draw(coverage);
		g_clear_pointer(&coverage->rebuild, rebuild_free);
	}
	return report->targets;
}
