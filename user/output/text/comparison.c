#include "output/text/comparison.h"

#include "base/clock.h"
#include "model/comparison.h"
#include "model/finding.h"

#include <inttypes.h>
#include <stdio.h>

/* Two runs of one program differ by this much with no change at all. */
#define NOISE 0.1
#define MAX_PIDS_NAMED 4
#define VALUE_WIDTH 15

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
	[CHANGE_TRACED] = { "time traced", gctranslate_time_span },
	[CHANGE_STOPPED] = { "time stopped", gctranslate_share, 1000 },
	[CHANGE_STALLED] = { "threads stalled", gctranslate_share, 1000 },
	[CHANGE_PAUSE_RATE] = { "pauses", pause_rate },
	[CHANGE_PAUSE_P50] = { "median pause", gctranslate_time_span, NS_PER_MS },
	[CHANGE_PAUSE_P99] = { "p99 pause", gctranslate_time_span, NS_PER_MS },
	[CHANGE_PAUSE_MAX] = { "longest pause", gctranslate_time_span, NS_PER_MS },
	[CHANGE_ALLOCATION_RATE] = { "allocation rate", byte_rate },
	[CHANGE_LIVE_SET] = { "live set", gctranslate_size, 1 << 20 },
	[CHANGE_HEAP_LIMIT] = { "heap limit", gctranslate_size },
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

void text_comparisons(const struct writer *writer, const GPtrArray *comparisons)
{
	for (guint i = 0; i < comparisons->len; i++) {
		const struct record *record = comparisons->pdata[i];
		const struct comparison *comparison = &record->comparison;

		for (size_t j = 0; j < comparison->changes.count; j++) {
			struct change_words words =
				change_words_of(comparison, &comparison->changes.items[j]);

			put(writer, "%-18s%*s%*s%10s  %s", words.label, VALUE_WIDTH,
			    words.before.text, VALUE_WIDTH, words.after.text, words.change.text,
			    direction_name(words.direction));
			end_line(writer);
		}
	}
}
