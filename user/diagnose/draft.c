#include "diagnose/draft.h"

#include <stdarg.h>

#define NAMED_THREADS 3

void sentence(GString *text, const char *format, ...)
{
	va_list args;

	if (text->len)
		g_string_append_c(text, ' ');
	va_start(args, format);
	g_string_append_vprintf(text, format, args);
	va_end(args);
}

bool draft_holds(struct draft *draft, enum severity severity, uint64_t cost_ns, const char *title)
{
	draft->severity = severity;
	draft->cost_ns = cost_ns;
	draft->title = title;
	return severity != SEVERITY_NONE;
}

struct words percent_words(double share)
{
	struct words words;

	g_snprintf(words.text, sizeof(words.text), "%.*f%%", share < 0.0995, 100 * share);
	return words;
}

struct words part_of_time_words(const struct subject *subject, uint64_t ns)
{
	struct words words;

	g_snprintf(words.text, sizeof(words.text), "%s of %s (%s)", TIME(ns),
		   TIME(subject->totals[TOTAL_TRACED].ns), PERCENT(share_of_time(subject, ns)));
	return words;
}

struct words counted_words(uint64_t count, const char *noun)
{
	struct words words;

	g_snprintf(words.text, sizeof(words.text), "%" PRIu64 " %s%s", count, noun,
		   count == 1 ? "" : "s");
	return words;
}

static bool traces_stacks(const struct description *about)
{
	for (size_t i = 0; i < about->sources.count; i++)
		if (g_str_has_prefix(about->sources.items[i].feature ?: "", "stacks"))
			return true;
	return false;
}

void add_stack(const struct subject *subject, struct draft *draft, const struct count_row *row)
{
	if (!row->stack.count && subject->jdk && !traces_stacks(subject->about))
		sentence(draft->remedy, "gctrace --stacks shows where in the code that is.");
	if (!row->stack.count)
		return;
	sentence(draft->evidence, "Its latest stack:");
	for (size_t i = 0; i < row->stack.count; i++)
		g_string_append_printf(draft->evidence, "%s %s", i ? " <-" : "",
				       row->stack.items[i]);
	g_string_append_c(draft->evidence, '.');
}

void add_threads(const struct subject *subject, GString *text, const char *lead,
		 enum count_table table, const char *kind)
{
	__auto_type rows = &subject->summary->counts[table];
	size_t found = 0;

	for (size_t i = 0; i < rows->count; i++) {
		const struct count_row *row = &rows->items[i];

		if (!row->thread || (kind && g_strcmp0(row->kind, kind) != 0))
			continue;
		if (!found++)
			sentence(text, "%s \"%s\"", lead, row->thread);
		else if (found <= NAMED_THREADS)
			g_string_append_printf(text, ", \"%s\"", row->thread);
	}
	if (found)
		g_string_append(text, found > NAMED_THREADS ? " and others." : ".");
}
