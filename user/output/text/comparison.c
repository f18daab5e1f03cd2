#include "output/text/comparison.h"

#include "base/clock.h"
#include "model/comparison.h"
#include "model/finding.h"
#include "model/instant.h"

#include <inttypes.h>
#include <stdio.h>

/* Two runs of one program differ by this much with no change at all. */
#define NOISE 0.1
#define MAX_PIDS_NAMED 4
#define VALUE_WIDTH 16
#define ROW_LABEL_WIDTH 19
#define LEAD_WIDTH 8

static int pause_rate(char *buffer, size_t size, uint64_t per_hour)
{
	if (per_hour < 60)
		return snprintf(buffer, size, "%" PRIu64 "/h", per_hour);

	double per_minute = (double)per_hour / 60;

	return snprintf(buffer, size, per_minute < 100 ? "%.3g/min" : "%.0f/min", per_minute);
}

static int byte_rate(char *buffer, size_t size, uint64_t bytes)
{
	return snprintf(buffer, size, "%s/s", SIZE(known(bytes)));
}

static const struct row {
	const char *label;
	translate_fn words;
	/* Less is better, by this much or more. 0 for a figure that follows the load or a flag. */
	uint64_t least_change;
} rows[CHANGE_KINDS + 1] = {
	[CHANGE_TRACED] = { "time traced", gctranslate_time_span, 0 },
	[CHANGE_STOPPED] = { "time stopped", gctranslate_share, 1000 },
	[CHANGE_STALLED] = { "threads stalled", gctranslate_share, 1000 },
	[CHANGE_PAUSE_RATE] = { "pauses", pause_rate, 0 },
	[CHANGE_PAUSE_P50] = { "median pause", gctranslate_time_span, NS_PER_MS },
	[CHANGE_PAUSE_P99] = { "p99 pause", gctranslate_time_span, NS_PER_MS },
	[CHANGE_PAUSE_MAX] = { "longest pause", gctranslate_time_span, NS_PER_MS },
	[CHANGE_ALLOCATION_RATE] = { "allocation rate", byte_rate, 0 },
	[CHANGE_LIVE_SET] = { "live set", gctranslate_size, 1 << 20 },
	[CHANGE_HEAP_LIMIT] = { "heap limit", gctranslate_size, 0 },
};

const char *direction_name(enum direction direction)
{
	static const char *const names[] = { "", "better", "worse" };

	return names[direction];
}

static bool is_lower_bound(const struct compared_run *run, enum change_kind kind)
{
	return (kind == CHANGE_STALLED && run->stalled_is_lower_bound) ||
	       (kind == CHANGE_PAUSE_MAX && run->incomplete);
}

static struct words value_words(const struct compared_run *run, enum change_kind kind,
				struct maybe value)
{
	struct words words = { "unknown" };

	if (value.known)
		g_snprintf(words.text, sizeof(words.text), "%s%s",
			   is_lower_bound(run, kind) ? "at least " : "",
			   words_of(rows[kind].words, value).text);
	return words;
}

static struct words ratio_words(uint64_t before, uint64_t after)
{
	struct words words = { "same" };

	if (!before)
		return after ? (struct words){ "from 0" } : words;

	double ratio = (double)after / (double)before, percent = 100 * (ratio - 1);

	if (ratio >= 2)
		g_snprintf(words.text, sizeof(words.text), ratio < 10 ? "x%.1f" : "x%.0f", ratio);
	else if (after && percent < -99)
		g_snprintf(words.text, sizeof(words.text), "%.1f%%", MAX(percent, -99.9));
	else if (percent >= 0.5 || percent <= -0.5)
		g_snprintf(words.text, sizeof(words.text), "%+.0f%%", percent);
	return words;
}

/* A much shorter run has had less chance of a long pause. */
static bool is_much_shorter(const struct comparison *comparison, bool after)
{
	const struct change *traced = comparison->changes.items;

	if (change_kind_of(traced) != CHANGE_TRACED)
		return false;
	return after ? traced->after.value < traced->before.value / 4
		     : traced->before.value < traced->after.value / 4;
}

static enum direction direction_of(const struct comparison *comparison, const struct change *change,
				   enum change_kind kind)
{
	uint64_t low = MIN(change->before.value, change->after.value);
	uint64_t high = MAX(change->before.value, change->after.value);
	bool fell = change->after.value < change->before.value;

	if (!rows[kind].least_change || high - low < rows[kind].least_change ||
	    (double)(high - low) < NOISE * (double)high ||
	    is_lower_bound(fell ? &comparison->after : &comparison->before, kind) ||
	    (kind == CHANGE_PAUSE_MAX && is_much_shorter(comparison, fell)))
		return DIRECTION_NEITHER;
	return fell ? DIRECTION_BETTER : DIRECTION_WORSE;
}

struct change_words change_words_of(const struct comparison *comparison,
				    const struct change *change)
{
	enum change_kind kind = change_kind_of(change);

	if (kind == CHANGE_KINDS)
		return (struct change_words){ .label = change->name ?: "?" };

	struct change_words words = {
		.label = rows[kind].label,
		.before = value_words(&comparison->before, kind, change->before),
		.after = value_words(&comparison->after, kind, change->after),
	};

	if (!change->before.known || !change->after.known || kind == CHANGE_TRACED)
		return words;
	words.direction = direction_of(comparison, change, kind);
	if (!is_lower_bound(&comparison->before, kind) && !is_lower_bound(&comparison->after, kind))
		words.change = ratio_words(change->before.value, change->after.value);
	return words;
}

static enum severity severity_named(const char *name)
{
	return name ? severity_of(&(struct finding){ .severity = name }) : SEVERITY_NONE;
}

struct finding_words finding_words_of(const struct finding_change *finding)
{
	enum severity was = severity_named(finding->before), is = severity_named(finding->after);
	struct finding_words words = { .change = !was ? "new" : is ? "still there" : "gone" };

	if (was && is && was != is)
		g_snprintf(words.severity.text, sizeof(words.severity.text), "%s > %s",
			   severity_name(was), severity_name(is));
	else
		g_strlcpy(words.severity.text, severity_name(is ?: was) ?: "",
			  sizeof(words.severity.text));
	if (!g_strcmp0(finding->change, FINDING_UNKNOWN))
		words.change = was ? "not checked after" : "not checked before";
	else if (was != is && MAX(was, is) >= SEVERITY_WARNING)
		words.direction = is < was ? DIRECTION_BETTER : DIRECTION_WORSE;
	return words;
}

char *compared_run_title(const struct compared_run *run)
{
	GString *title = g_string_new(NULL);

	if (run->command)
		g_string_append_printf(title, "%s  ", run->command);
	if (run->runtime)
		g_string_append_printf(title, "%s%s%s  ", run->runtime, run->version ? " " : "",
				       run->version ?: "");
	if (run->collector)
		g_string_append_printf(title, "%s  ", run->collector);
	g_string_append(title, run->pids.count == 1 ? "pid" : "pids");
	for (size_t i = 0; i < MIN(run->pids.count, MAX_PIDS_NAMED); i++)
		g_string_append_printf(title, "%s %" PRIu64, i ? "," : "", run->pids.items[i]);
	if (run->pids.count > MAX_PIDS_NAMED)
		g_string_append_printf(title, " and %zu more", run->pids.count - MAX_PIDS_NAMED);
	return g_string_free(title, FALSE);
}

static void put_run(const struct writer *writer, const char *lead, const struct compared_run *run)
{
	g_autofree char *title = compared_run_title(run);

	set_colour(writer, COLOUR_BOLD);
	put(writer, "%-*s%s", LEAD_WIDTH, lead, title);
	set_colour(writer, COLOUR_PLAIN);
	end_wrapped(writer, LEAD_WIDTH);
	put(writer, "%*sfrom %s to %s", LEAD_WIDTH, "", INSTANT(run->since_ns.value),
	    INSTANT(run->until_ns.value));
	end_wrapped(writer, LEAD_WIDTH);
}

static void put_direction(const struct writer *writer, enum direction direction, const char *text)
{
	if (direction != DIRECTION_NEITHER)
		set_colour(writer, direction == DIRECTION_WORSE ? COLOUR_RED : COLOUR_BOLD);
	put(writer, "%s", text);
	if (direction != DIRECTION_NEITHER)
		set_colour(writer, COLOUR_PLAIN);
}

static void put_row(const struct writer *writer, const struct change_words *words)
{
	put(writer, "%-*s%*s%*s%10s  ", ROW_LABEL_WIDTH, words->label, VALUE_WIDTH,
	    words->before.text, VALUE_WIDTH, words->after.text, words->change.text);
	put_direction(writer, words->direction, direction_name(words->direction));
}

static void put_changes(const struct writer *writer, const struct comparison *comparison)
{
	end_line(writer);
	set_colour(writer, COLOUR_DIM);
	put_row(writer, &(struct change_words){
				"", { "BEFORE" }, { "AFTER" }, { "CHANGE" }, DIRECTION_NEITHER });
	set_colour(writer, COLOUR_PLAIN);
	end_line(writer);
	for (size_t i = 0; i < comparison->changes.count; i++) {
		struct change_words words =
			change_words_of(comparison, &comparison->changes.items[i]);

		put_row(writer, &words);
		end_line(writer);
	}
}

static void put_detail(const struct writer *writer, const char *text)
{
	put(writer, "%*s%s", ROW_LABEL_WIDTH, "", text);
	end_wrapped(writer, ROW_LABEL_WIDTH);
}

static void put_finding_changes(const struct writer *writer, const struct comparison *comparison)
{
	end_line(writer);
	if (!comparison->findings.count) {
		put(writer, "No findings in either run, among those that could be checked.");
		end_line(writer);
	}
	for (size_t i = 0; i < comparison->findings.count; i++) {
		const struct finding_change *finding = &comparison->findings.items[i];
		struct finding_words words = finding_words_of(finding);

		put_direction(writer, words.direction, words.change);
		pad_to(writer, ROW_LABEL_WIDTH, 1);
		put(writer, "%s (%s, %s)", finding->title ?: "?", finding->id ?: "?",
		    words.severity.text);
		end_wrapped(writer, ROW_LABEL_WIDTH);
		if (finding->after && finding->evidence)
			put_detail(writer, finding->evidence);
		if (finding->reason) {
			g_autofree char *why = g_strconcat("not checked: ", finding->reason, NULL);

			put_detail(writer, why);
		}
	}
}

static void put_notes(const struct writer *writer, const char *side, const struct compared_run *run)
{
	for (size_t i = 0; i < run->notes.count; i++) {
		set_colour(writer, COLOUR_YELLOW);
		put(writer, "note: %s: %s", side, run->notes.items[i]);
		set_colour(writer, COLOUR_PLAIN);
		end_line(writer);
	}
}

static void put_pair(const struct writer *writer, const struct comparison *comparison)
{
	put_run(writer, "before", &comparison->before);
	put_run(writer, "after", &comparison->after);
	put_changes(writer, comparison);
	put_finding_changes(writer, comparison);
	if (comparison->before.notes.count || comparison->after.notes.count)
		end_line(writer);
	put_notes(writer, "before", &comparison->before);
	put_notes(writer, "after", &comparison->after);
}

static void put_single(const struct writer *writer, const struct comparison *comparison)
{
	bool is_new = comparison->after.pids.count;
	g_autofree char *title =
		compared_run_title(is_new ? &comparison->after : &comparison->before);

	put(writer, "%-13s%s", is_new ? "only after:" : "only before:", title);
	end_line(writer);
}

void text_comparisons(const struct writer *writer, const GPtrArray *comparisons)
{
	bool follows_pair = false;

	for (guint i = 0; i < comparisons->len; i++) {
		const struct record *record = comparisons->pdata[i];

		if (follows_pair)
			end_line(writer);
		follows_pair = comparison_is_paired(&record->comparison);
		(follows_pair ? put_pair : put_single)(writer, &record->comparison);
	}
}
