#include "report/report.h"

#include "output/join.h"
#include "report/conclusions.h"
#include "report/excerpt.h"
#include "report/gather.h"
#include "report/json_read.h"
#include "report/seen.h"

struct report {
	struct output output;
	struct report_options options;
	struct join *join;
	GPtrArray *outputs; /* for the chosen records */
	GHashTable *by_target;
	GPtrArray *coverages;
	GPtrArray *targets; /* those of them that are reported */
	size_t histograms;
	struct seen *seen;
	struct contents contents;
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

static struct coverage *coverage_for(struct report *report, const struct record *record)
{
	struct coverage key = { .target.pid = record->pid.value,
				.target.id = record->target.value };
	struct coverage *coverage = g_hash_table_lookup(report->by_target, &key);

	if (coverage)
		return coverage;
	coverage = coverage_new(record, report->options.range, report->options.rebuild);
	g_hash_table_add(report->by_target, coverage);
	g_ptr_array_add(report->coverages, coverage);
	return coverage;
}

static void pass_on(const struct report *report, const struct record *record)
{
	for (guint i = 0; i < report->outputs->len; i++) {
		struct output *output = report->outputs->pdata[i];

		output->write(output, record);
	}
}

/* With a range, an attach record waits until its target turns out to have a part in it. */
static void announce(const struct report *report, struct coverage *coverage)
{
	if (coverage->excerpt && !coverage->is_announced && coverage->target.attach)
		pass_on(report, coverage->target.attach);
	coverage->is_announced = true;
}

static size_t histograms_of(const struct coverage *coverage)
{
	return coverage->rebuild ? rebuild_histogram_count(coverage->rebuild) : 0;
}

static void take_record(struct report *report, struct coverage *coverage,
			const struct record *record, bool is_chosen)
{
	bool is_overdue = coverage->is_announced && !coverage->target.attach;

	report->histograms -= histograms_of(coverage);
	coverage_add(coverage, record, is_chosen);
	report->histograms += histograms_of(coverage);
	if (record->type == RECORD_ATTACH) {
		if (!coverage->excerpt || is_overdue)
			pass_on(report, record);
	} else if (is_chosen) {
		announce(report, coverage);
		pass_on(report, record);
	}
}

/* A summary record counts from the attach, and so belongs to no range. */
static bool belongs(const struct report *report, const struct record *record)
{
	return !report->options.range || (record->type != RECORD_SUMMARY &&
					  range_meets(*report->options.range, range_of(record)));
}

static void report_write(struct output *output, const struct record *record)
{
	struct report *report = (struct report *)output;
	struct coverage *coverage = coverage_for(report, record);
	bool is_chosen = belongs(report, record);

	/* A pause decides for its collections, which are still there when it comes. */
	if (record->type == RECORD_COLLECTION && record->collection.joined)
		return;
	for (size_t i = 0; record->type == RECORD_PAUSE && i < record->pause.collections.count; i++)
		take_record(report, coverage,
			    record_of_collection(record->pause.collections.items[i]), is_chosen);
	take_record(report, coverage, record, is_chosen);
}

struct report *report_new(const struct report_options *options)
{
	struct report *report = g_new0(struct report, 1);

	report->output =
		(struct output){ report_write, output_needs_no_flush, output_needs_no_close };
	report->options = *options;
	report->join = join_new();
	report->by_target = g_hash_table_new(coverage_hash, coverage_equal);
	report->outputs = g_ptr_array_new();
	report->coverages = g_ptr_array_new_with_free_func((GDestroyNotify)coverage_free);
	report->targets = g_ptr_array_new();
	contents_init(&report->contents);
	report->seen = seen_new();
	join_add_output(report->join, &report->output);
	return report;
}

static void close_outputs(struct report *report)
{
	for (guint i = 0; i < report->outputs->len; i++) {
		struct output *output = report->outputs->pdata[i];

		output->flush(output);
		output->close(output);
	}
	g_ptr_array_set_size(report->outputs, 0);
}

void report_free(struct report *report)
{
	g_clear_pointer(&report->join, join_close);
	close_outputs(report);
	g_ptr_array_unref(report->outputs);
	g_ptr_array_unref(report->coverages);
	contents_clear(&report->contents);
	g_clear_pointer(&report->seen, seen_free);
	g_hash_table_unref(report->by_target);
	g_ptr_array_unref(report->targets);
	g_free(report);
}

void report_add_output(struct report *report, struct output *output)
{
	g_ptr_array_add(report->outputs, output);
}

static bool take(struct record *taken, struct log_reader *reader, struct error *err)
{
	struct report *report = reader->context;
	g_autoptr(record_t) record = taken;

	if (!record_is_of_a_trace(record))
		return true;

	bool is_chosen =
		!report->options.pids || pids_have(report->options.pids, record->pid.value);

	contents_add(&report->contents, record, is_chosen);
	if (!is_chosen)
		return true;
	coverage_for(report, record);
	if (report->coverages->len > REPORT_MAX_TARGETS)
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
	return (struct log_reader){
		.name = name, .take = take, .context = report, .wanted = report->options.range
	};
}

static int time_order(gconstpointer first, gconstpointer second)
{
	const struct target_report *a = *(struct target_report *const *)first;
	const struct target_report *b = *(struct target_report *const *)second;

	if (a->first_ns != b->first_ns)
		return a->first_ns < b->first_ns ? -1 : 1;
	return (a->pid > b->pid) - (a->pid < b->pid);
}

/* False if the target has no part in the range. */
static bool summarise(struct report *report, struct coverage *coverage)
{
	coverage_finish(coverage, report->options.range);
	if (coverage->excerpt)
		return excerpt_summarise(coverage, report->options.rebuild);
	coverage_choose_summary(coverage, report->options.rebuild);
	conclusions_draw(coverage);
	return true;
}

const GPtrArray *report_close(struct report *report)
{
	const struct range *range = report->options.range;

	g_clear_pointer(&report->join, join_close);
	g_clear_pointer(&report->seen, seen_free);
	g_ptr_array_sort(report->coverages, time_order);
	for (guint i = 0; i < report->coverages->len; i++) {
		struct coverage *coverage = report->coverages->pdata[i];

		if (summarise(report, coverage)) {
			announce(report, coverage);
			g_ptr_array_add(report->targets, coverage);
		} else if (coverage->target.first_ns < range->until_ns &&
			   (!coverage->detached || coverage->detach_ns > range->since_ns)) {
			g_array_append_val(report->contents.silent_pids, coverage->target.pid);
		}
		g_clear_pointer(&coverage->rebuild, rebuild_free);
	}
	close_outputs(report);
	return report->targets;
}

const struct contents *report_contents(const struct report *report)
{
	return &report->contents;
}
