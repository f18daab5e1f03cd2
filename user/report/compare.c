#include "report/compare.h"

#include "diagnose/diagnose.h"
#include "model/comparison.h"
#include "model/headline.h"
#include "model/merge.h"
#include "report/range.h"

#include <inttypes.h>

#define MAX_NOTES 8
#define MAX_VALUES 5

static const struct description *description_of(const struct target_report *target)
{
	static const struct description unknown;

	return target->attach ? &target->attach->description : &unknown;
}

/* A program is an array of its targets. */
static const struct target_report *first_of(const GPtrArray *program)
{
	return program->pdata[0];
}

static bool are_one_program(const struct target_report *a, const struct target_report *b)
{
	if (!a->attach || !b->attach)
		return a->pid == b->pid;
	return !g_strcmp0(description_of(a)->command, description_of(b)->command) &&
	       !g_strcmp0(description_of(a)->runtime, description_of(b)->runtime);
}

bool targets_have_program_of(const GPtrArray *targets, const struct target_report *target)
{
	for (guint i = 0; i < targets->len; i++)
		if (are_one_program(targets->pdata[i], target))
			return true;
	return false;
}

static GPtrArray *program_like(const GPtrArray *programs, const struct target_report *target)
{
	for (guint i = 0; i < programs->len; i++)
		if (are_one_program(first_of(programs->pdata[i]), target))
			return programs->pdata[i];
	return NULL;
}

/* In the order of their worst targets. */
static GPtrArray *programs_of(const GPtrArray *targets)
{
	GPtrArray *programs = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GPtrArray) ranked = targets_worst_first(targets);

	for (guint i = 0; i < ranked->len; i++) {
		GPtrArray *program = program_like(programs, ranked->pdata[i]);

		if (!program)
			g_ptr_array_add(programs, program = g_ptr_array_new());
		g_ptr_array_add(program, ranked->pdata[i]);
	}
	return programs;
}

/* Sizes are those of the largest worker: their sum would grow with each worker and restart. */
static void set_sizes(struct summary *sum, const GPtrArray *program)
{
	struct maybe live = { 0 }, limit = { 0 };

	for (guint i = 0; i < program->len; i++) {
		const struct target_report *target = program->pdata[i];
		struct headline headline = headline_of(target->attach, target->summary);

		if (!live.known || headline.live_bytes.value > live.value) {
			live = headline.live_bytes;
			limit = headline.heap_max_bytes;
		}
	}
	sum->figures[FIGURE_LIVE_BYTES] = live;
	sum->figures[FIGURE_HEAP_MAX_BYTES] = limit;
}

/* NULL if none of its targets has a summary. */
static struct record *summary_of(const GPtrArray *program)
{
	struct record *sum = NULL;
	bool incomplete = false, lacks_stalls = false;

	for (guint i = 0; program && i < program->len; i++) {
		const struct record *more = ((struct target_report *)program->pdata[i])->summary;

		if (!more)
			continue;

		g_autoptr(record_t) so_far = sum;

		sum = so_far ? summaries_merge(so_far, more) : record_share(more);
		incomplete |= more->summary.incomplete;
		lacks_stalls |= !more->summary.stalled_ns.known;
	}
	if (!sum)
		return NULL;
	sum->summary.incomplete = incomplete;
	sum->summary.stalled_is_lower_bound |= lacks_stalls;
	set_sizes(&sum->summary, program);
	/* A finding that a worse one hides has not gone. */
	diagnose_note_symptoms(sum);
	return sum;
}

static void add_notes(struct record *record, struct compared_run *run, const GPtrArray *program)
{
	g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);

	for (guint i = 0; i < program->len; i++) {
		const struct target_report *target = program->pdata[i];

		for (guint j = 0; j < target->notes->len; j++) {
			char *note = target->notes->pdata[j];

			if (!g_hash_table_add(said, note) || run->notes.count == MAX_NOTES)
				continue;
			*RECORD_APPEND(record, run->notes) = record_keep(
				record, program->len == 1 ? g_strdup(note)
							  : g_strdup_printf("pid %" PRIu64 ": %s",
									    target->pid, note));
		}
	}
	if (g_hash_table_size(said) > MAX_NOTES)
		*RECORD_APPEND(record, run->notes) = record_keep(
			record, g_strdup_printf("and %u more, which a report without --compare has",
						g_hash_table_size(said) - MAX_NOTES));
}

/* "G1", or "G1/ZGC" where its targets differ in the text at that offset of their descriptions. */
static const char *each_value(struct record *record, const GPtrArray *program, size_t offset)
{
	g_autoptr(GPtrArray) values = g_ptr_array_new();

	for (guint i = 0; i < program->len && values->len < MAX_VALUES; i++) {
		char *value = G_STRUCT_MEMBER(char *, description_of(program->pdata[i]), offset);

		if (value && !g_ptr_array_find_with_equal_func(values, value, g_str_equal, NULL))
			g_ptr_array_add(values, value);
	}
	g_ptr_array_add(values, NULL);
	return values->pdata[0] ? record_keep(record, g_strjoinv("/", (char **)values->pdata))
				: NULL;
}

static void describe(struct record *record, struct compared_run *run, const GPtrArray *program,
		     const struct record *summary)
{
	g_autoptr(GHashTable) pids = g_hash_table_new(g_int64_hash, g_int64_equal);
	struct range covered = NO_TIME;
	struct headline headline = headline_of(NULL, summary);

	for (guint i = 0; i < program->len; i++) {
		struct target_report *target = program->pdata[i];

		if (g_hash_table_add(pids, &target->pid))
			*RECORD_APPEND(record, run->pids) = target->pid;
		range_include(&covered, (struct range){ target->first_ns, target->last_ns });
	}
	run->command = record_text(record, description_of(first_of(program))->command);
	run->runtime = record_text(record, description_of(first_of(program))->runtime);
	run->version = each_value(record, program, offsetof(struct description, version));
	run->collector = each_value(record, program, offsetof(struct description, collector));
	run->since_ns = known(covered.since_ns);
	run->until_ns = known(covered.until_ns);
	run->incomplete = summary && summary->summary.incomplete;
	run->stalled_is_lower_bound =
		headline.stalled_share.known && headline.stalled_is_lower_bound;
	add_notes(record, run, program);
}

/* One of the two may be NULL. */
static struct record *compare(const GPtrArray *before, const GPtrArray *after)
{
	struct record *record = record_new(RECORD_COMPARISON);
	struct comparison *comparison = &record->comparison;
	g_autoptr(record_t) was = summary_of(before);
	g_autoptr(record_t) is = summary_of(after);

	if (before)
		describe(record, &comparison->before, before, was);
	if (after)
		describe(record, &comparison->after, after, is);
	record->time_ns =
		known(MAX(comparison->before.until_ns.value, comparison->after.until_ns.value));
	comparison_fill(record, was, is);
	return record;
}

GPtrArray *compare_targets(const GPtrArray *before, const GPtrArray *after)
{
	g_autoptr(GPtrArray) earlier = programs_of(before);
	g_autoptr(GPtrArray) later = programs_of(after);
	GPtrArray *pairs = records_new(), *singles = records_new();
	bool is_one_each = earlier->len == 1 && later->len == 1;

	for (guint i = 0; i < later->len; i++) {
		GPtrArray *partner = is_one_each ? earlier->pdata[0]
						 : program_like(earlier, first_of(later->pdata[i]));

		g_ptr_array_add(partner ? pairs : singles, compare(partner, later->pdata[i]));
		if (partner)
			g_ptr_array_remove(earlier, partner);
	}
	for (guint i = 0; i < earlier->len; i++)
		g_ptr_array_add(singles, compare(earlier->pdata[i], NULL));
	g_ptr_array_extend_and_steal(pairs, singles);
	return pairs;
}
