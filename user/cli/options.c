#include "cli/options.h"

#include "base/clock.h"

#include <stdarg.h>
#include <string.h>

#define MAX_TIME_NS (365ULL * 24 * 3600 * NS_PER_S)

bool usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *complaint = g_strdup_vprintf(format, args);
	va_end(args);
	say("%s; see `%s --help`", complaint, g_get_prgname());
	return false;
}

bool parse_options(const struct usage *usage, int *argc, char ***argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new(usage->arguments);
	g_autoptr(GError) error = NULL;

	g_option_context_set_summary(context, usage->summary);
	g_option_context_set_description(context, usage->examples);
	for (size_t i = 0; i < G_N_ELEMENTS(usage->entries) && usage->entries[i]; i++)
		g_option_context_add_main_entries(context, usage->entries[i], NULL);
	if (!g_option_context_parse(context, argc, argv, &error))
		return usage_error("%s", error->message);
	if (*argc > 1 && !usage->takes_operands)
		return usage_error("unexpected argument \"%s\"", (*argv)[1]);
	return true;
}

static uint64_t unit_of(const char *suffix)
{
	static const struct {
		const char *suffix;
		uint64_t ns;
	} units[] = {
		{ "ns", 1 },
		{ "us", NS_PER_US },
		{ "\u00b5s", NS_PER_US },
		{ "\u03bcs", NS_PER_US },
		{ "ms", NS_PER_MS },
		{ "s", NS_PER_S },
		{ "m", 60 * NS_PER_S },
		{ "min", 60 * NS_PER_S },
		{ "h", 3600 * NS_PER_S },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
		if (!g_ascii_strcasecmp(suffix, units[i].suffix))
			return units[i].ns;
	return 0;
}

bool parse_time(const char *option, const char *text, uint64_t unit_ns, uint64_t *out)
{
	if (!text)
		return true;

	g_autofree char *stripped = g_strstrip(g_strdup(text));
	g_autofree char *digits = g_strndup(stripped, strspn(stripped, "0123456789."));
	const char *suffix = g_strchug(stripped + strlen(digits));
	char *rest;
	double number = g_ascii_strtod(digits, &rest);

	if (*suffix)
		unit_ns = unit_of(suffix);
	if (rest == digits || *rest || !unit_ns)
		return usage_error("%s: \"%s\" is not a time; write it as 500us, 20ms, 1.5s or 2m",
				   option, text);
	if (number * (double)unit_ns > (double)MAX_TIME_NS)
		return usage_error("%s: the time \"%s\" is over the limit of a year", option, text);
	*out = (uint64_t)(number * (double)unit_ns + 0.5);
	return true;
}

bool parse_period(const char *option, const char *text, uint64_t *out)
{
	if (!parse_time(option, text, NS_PER_S, out))
		return false;
	return !text || *out >= NS_PER_MS ||
	       usage_error("%s: the time must be at least 1ms, not \"%s\"", option, text);
}

static void add_once(GArray *pids, pid_t pid)
{
	for (guint i = 0; i < pids->len; i++)
		if (g_array_index(pids, pid_t, i) == pid)
			return;
	g_array_append_val(pids, pid);
}

bool parse_pids(char **texts, GArray *pids)
{
	for (char **text = texts; text && *text; text++) {
		/* As `pgrep -d,`, `pidof` and "$(pgrep ...)" print them. */
		g_auto(GStrv) words = g_strsplit_set(*text, ", \t\r\n", -1);
		bool any = false;

		for (char **word = words; *word; word++) {
			guint64 pid;

			if (!**word)
				continue;
			if (!g_ascii_string_to_unsigned(*word, 10, 1, INT32_MAX, &pid, NULL))
				return usage_error(
					"\"%s\" is not a pid; `gctrace list` shows the pids",
					*word);
			add_once(pids, (pid_t)pid);
			any = true;
		}
		if (!any)
			return usage_error("the pid is empty; `gctrace list` shows the pids");
	}
	return true;
}

static struct {
	gboolean summary, pauses_only, no_why, jit, stacks;
	char *slower_than;
} given;

const GOptionEntry trace_option_entries[] = {
	{ "slower-than", 0, 0, G_OPTION_ARG_FILENAME, &given.slower_than,
	  "Show only what lasts this long (a bare number is ms); summaries count all", "TIME" },
	{ "summary", 0, 0, G_OPTION_ARG_NONE, &given.summary,
	  "Summaries only: no event leaves the kernel", NULL },
	{ "pauses-only", 0, 0, G_OPTION_ARG_NONE, &given.pauses_only,
	  "The fewest probes: pauses and nothing else", NULL },
	{ "no-why", 0, 0, G_OPTION_ARG_NONE, &given.no_why,
	  "Do not explain pauses, and leave the scheduler alone", NULL },
	{ "jit", 0, 0, G_OPTION_ARG_NONE, &given.jit, "Trace JIT compilations too", NULL },
	{ "stacks", 0, 0, G_OPTION_ARG_NONE, &given.stacks,
	  "Show the Java stack of the thread that triggered each collection", NULL },
	G_OPTION_ENTRY_NULL,
};

bool trace_options_given(struct trace_options *out)
{
	*out = (struct trace_options){
		.summary_only = given.summary,
		.pauses_only = given.pauses_only,
		.why = !given.no_why && !given.pauses_only,
		.jit = given.jit,
		.stacks = given.stacks,
	};
	if (given.pauses_only && (given.jit || given.stacks))
		return usage_error("--pauses-only traces nothing else, so it cannot go with %s",
				   given.jit ? "--jit" : "--stacks");
	return parse_time("--slower-than", given.slower_than, NS_PER_MS, &out->slower_than_ns);
}
