#include "cli/report_read.h"

#include "base/clock.h"
#include "cli/values.h"
#include "report/compare.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define MAX_PIDS_NAMED 10

static char *const *operands_of(const struct options *given)
{
	static char *const standard_input[] = { "-", NULL };

	return given->operands ?: standard_input;
}

static bool names_stdin(char *const *operands)
{
	return operands && g_strv_contains((const char *const *)operands, "-");
}

bool reading_parse(struct reading *reading, const struct options *given)
{
	reading->given = given;
	reading->warnings = g_ptr_array_new_with_free_func(g_free);
	reading->pids = given->pid ? g_array_new(FALSE, FALSE, sizeof(pid_t)) : NULL;
	if (!given->operands && isatty(STDIN_FILENO))
		return usage_error("say which log: FILE or FOLDER");
	if (names_stdin(given->compare) && names_stdin(operands_of(given)))
		return usage_error("standard input cannot be both runs; give a FILE too");
	return parse_when("--since", given->since, &reading->since) &&
	       parse_when("--until", given->until, &reading->until) &&
	       parse_pids(given->pid, reading->pids) &&
	       parse_time("--slower-than", given->slower_than, NS_PER_MS, &reading->slower_than_ns);
}

void reading_clear(struct reading *reading)
{
	g_clear_pointer(&reading->comparisons, g_ptr_array_unref);
	g_clear_pointer(&reading->report, report_free);
	g_clear_pointer(&reading->inputs, inputs_free);
	g_clear_pointer(&reading->baseline, inputs_free);
	g_clear_pointer(&reading->warnings, g_ptr_array_unref);
	g_clear_pointer(&reading->pids, g_array_unref);
}

/* A log that is on both sides of a comparison gives its warnings twice. Returns `ok`. */
static bool say_warnings(struct reading *reading, bool ok)
{
	GPtrArray *warnings = reading->warnings;

	while (reading->warnings_said < warnings->len) {
		const char *warning = warnings->pdata[reading->warnings_said];
		guint first;

		g_ptr_array_find_with_equal_func(warnings, warning, g_str_equal, &first);
		if (first < reading->warnings_said) {
			g_ptr_array_remove_index(warnings, reading->warnings_said);
			continue;
		}
		say("warning: %s", warning);
		reading->warnings_said++;
	}
	return ok;
}

/* The path without what a rotation adds, as in "gc.jsonl.001" and "gc.jsonl.2.gz". */
static char *rotated_set_of(const char *path)
{
	g_autoptr(GRegex) number = g_regex_new("(\\.[0-9]+)?(\\.gz)?$", G_REGEX_RAW, 0, NULL);

	return g_regex_replace_literal(number, path, -1, 0, "", 0, NULL);
}

/* Of `--compare before.jsonl.0*`, the shell gives the option only the first file. */
static void warn_of_split_set(struct reading *reading)
{
	char *const *befores = reading->given->compare;
	g_autofree char *set = rotated_set_of(befores[0]);
	const char *stray = NULL;
	bool has_other_set = false;

	for (char *const *file = operands_of(reading->given); *file; file++) {
		g_autofree char *own_set = rotated_set_of(*file);

		if (strcmp(own_set, set) != 0)
			has_other_set = true;
		else if (!stray && !g_strv_contains((const char *const *)befores, *file))
			stray = *file;
	}
	if (stray && has_other_set)
		g_ptr_array_add(
			reading->warnings,
			g_strdup_printf("%s counts as the later run, since --compare takes one "
					"name; for a set, give its folder or repeat --compare",
					stray));
}

bool reading_find(struct reading *reading, struct error *err)
{
	const struct options *given = reading->given;

	reading->inputs = inputs_new(operands_of(given), reading->warnings, err);
	if (reading->inputs && given->compare) {
		reading->baseline = inputs_new(given->compare, reading->warnings, err);
		warn_of_split_set(reading);
	}
	return say_warnings(reading, reading->inputs && (reading->baseline || !given->compare));
}

static bool fail_as_reversed(struct reading *reading, struct range log, struct error *err)
{
	struct error cause = *err;

	reading->is_reversed = true;
	if (reading->since.kind == WHEN_BEFORE_END && reading->until.kind == WHEN_BEFORE_END)
		return fail(err, "%s: both count back from the log's end, so --since is the longer",
			    cause.text);
	return fail(err, "%s; the log runs %s", cause.text, RANGE(log));
}

bool reading_begin(struct reading *reading, struct error *err)
{
	const struct when *since = &reading->since, *until = &reading->until;
	struct report_options options = { .rebuild = reading->given->rebuild,
					  .pids = reading->pids };
	struct range log = ALL_TIME;
	/* The message for a reversed range needs the look ahead too. */
	bool is_plain = !when_depends_on_log(since) && !when_depends_on_log(until) &&
			when_range(since, until, log, &reading->range, NULL);

	if (!is_plain && !inputs_find_span(reading->inputs, &log, err))
		return false;
	if (log.until_ns && !when_range(since, until, log, &reading->range, err))
		return fail_as_reversed(reading, log, err);
	if (log.until_ns && (since->kind != WHEN_OPEN || until->kind != WHEN_OPEN))
		options.range = &reading->range;
	reading->report = report_new(&options);
	return true;
}

static bool has_a_chosen_pid(const struct contents *contents, const GArray *pids)
{
	for (guint i = 0; i < pids->len; i++)
		if (contents_have_pid(contents, (uint64_t)g_array_index(pids, pid_t, i)))
			return true;
	return false;
}

static bool fail_as_empty(const struct report *report, const GArray *pids, struct range range,
			  struct error *err)
{
	const struct contents *contents = report_contents(report);
	g_autofree char *held = contents_text(contents);

	if (!g_tree_nnodes(contents->commands))
		return fail(err,
			    "there is no trace to report; save one with `gctrace -p PID --json`");
	if (pids && pids->len == 1 && !has_a_chosen_pid(contents, pids))
		return fail(err, "pid %d is not in the log, which has %s",
			    g_array_index(pids, pid_t, 0), held);
	if (pids && !has_a_chosen_pid(contents, pids))
		return fail(err, "none of those pids is in the log, which has %s", held);
	if (pids && contents->chosen_span.until_ns)
		return fail(err, "the log has nothing of %s %s, but only %s",
			    pids->len == 1 ? "that pid" : "those pids", RANGE(range),
			    RANGE(contents->chosen_span));
	return fail(err, "the log has nothing %s; it has %s", RANGE(range), held);
}

static bool is_reported(const GPtrArray *targets, uint64_t pid)
{
	for (guint i = 0; i < targets->len; i++)
		if (((const struct target_report *)targets->pdata[i])->pid == pid)
			return true;
	return false;
}

/* They may have been quiet, or their records may be gone. To leave them out unsaid would clear
 * them. */
static void warn_of_silent_pids(struct reading *reading)
{
	const GArray *silent = report_contents(reading->report)->silent_pids;
	g_autoptr(GString) pids = g_string_new(NULL);
	unsigned int count = 0;

	for (guint i = 0; i < silent->len; i++) {
		uint64_t pid = g_array_index(silent, uint64_t, i);

		if (!is_reported(reading->targets, pid) && ++count <= MAX_PIDS_NAMED)
			g_string_append_printf(pids, "%s %" PRIu64, pids->len ? "," : "", pid);
	}
	if (count > MAX_PIDS_NAMED)
		g_string_append_printf(pids, " and %u more", count - MAX_PIDS_NAMED);
	if (count)
		g_ptr_array_add(reading->warnings,
				g_strdup_printf("left out pid%s%s: the log does not show whether "
						"%s still traced in the range",
						count == 1 ? "" : "s", pids->str,
						count == 1 ? "it was" : "they were"));
}

/* `baseline` may be NULL. */
static void warn_of_missing_pids(struct reading *reading, const struct report *baseline)
{
	for (guint i = 0; reading->pids && i < reading->pids->len; i++) {
		uint64_t pid = (uint64_t)g_array_index(reading->pids, pid_t, i);

		if (!is_reported(reading->targets, pid) &&
		    !(baseline && contents_have_pid(report_contents(baseline), pid)))
			g_ptr_array_add(
				reading->warnings,
				g_strdup_printf(
					"pid %" PRIu64 " is not in the %s", pid,
					contents_have_pid(report_contents(reading->report), pid)
						? "range"
						: "log"));
	}
}

/*
 * The pids of -p are mostly those of the later run. Where the baseline has none of them, it is
 * represented by the same programs, unless it has only one target.
 */
static GPtrArray *chosen_in_baseline(const struct reading *reading, const GPtrArray *all)
{
	GPtrArray *by_pid = g_ptr_array_new();

	for (guint i = 0; i < all->len; i++)
		if (!reading->pids || all->len == 1 ||
		    pids_have(reading->pids, ((const struct target_report *)all->pdata[i])->pid))
			g_ptr_array_add(by_pid, all->pdata[i]);
	for (guint i = 0, chosen = by_pid->len; !chosen && i < all->len; i++)
		if (targets_have_program_of(reading->targets, all->pdata[i]))
			g_ptr_array_add(by_pid, all->pdata[i]);
	return by_pid;
}

static bool compare(struct reading *reading, struct error *err)
{
	struct range earlier = { 0, reading->range.since_ns };
	/* A log that is compared with itself is cut in two at --since. */
	bool is_cut = reading->given->since && inputs_overlap(reading->inputs, reading->baseline);
	g_autoptr(report_t) baseline = report_new(&(struct report_options){
		.rebuild = reading->given->rebuild, .range = is_cut ? &earlier : NULL });

	if (!inputs_read(reading->baseline, baseline, err))
		return false;

	const GPtrArray *all = report_close(baseline);
	g_autoptr(GPtrArray) before = chosen_in_baseline(reading, all);

	if (!all->len)
		return fail_as_empty(baseline, NULL, earlier, err) || fail_in(err, "--compare");
	warn_of_missing_pids(reading, baseline);
	reading->comparisons = compare_targets(before, reading->targets);
	return true;
}

bool reading_finish(struct reading *reading, struct error *err)
{
	if (!say_warnings(reading, inputs_read(reading->inputs, reading->report, err)))
		return false;
	reading->targets = report_close(reading->report);
	if (!reading->targets->len)
		return fail_as_empty(reading->report, reading->pids, reading->range, err);
	warn_of_silent_pids(reading);
	if (!reading->baseline)
		warn_of_missing_pids(reading, NULL);
	return say_warnings(reading, !reading->baseline || compare(reading, err));
}
