#include "cli/values.h"

#include "base/clock.h"
#include "cli/options.h"
#include "model/words.h"

#include <string.h>

#define MAX_TIME_NS (365ULL * 24 * 3600 * NS_PER_S)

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
		{ "d", 24 * 3600 * NS_PER_S },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
		if (!g_ascii_strcasecmp(suffix, units[i].suffix))
			return units[i].ns;
	return 0;
}

/* Returns what follows the number, or NULL if there is no number. Free with g_free(). */
static char *split_number(const char *text, double *number)
{
	g_autofree char *stripped = g_strstrip(g_strdup(text));
	g_autofree char *digits = g_strndup(stripped, strspn(stripped, "0123456789."));
	char *rest;

	*number = g_ascii_strtod(digits, &rest);
	return rest == digits || *rest ? NULL : g_strdup(g_strchug(stripped + strlen(digits)));
}

/* Negative if it is no time. */
static double time_ns(const char *text, uint64_t unit_ns)
{
	double number;
	g_autofree char *suffix = split_number(text, &number);

	if (suffix && *suffix)
		unit_ns = unit_of(suffix);
	return suffix && unit_ns ? number * (double)unit_ns : -1;
}

bool read_time_span(const char *text, uint64_t *out)
{
	double sum_ns = 0;

	do {
		size_t length = strspn(text, " .0123456789");

		length += strcspn(text + length, ".0123456789");

		g_autofree char *part = g_strndup(text, length);

		if (time_ns(part, 0) < 0)
			return false;
		sum_ns += time_ns(part, 0);
		text += length;
	} while (*text);
	*out = (uint64_t)MIN(sum_ns + 0.5, 0x1p63);
	return true;
}

bool parse_time(const char *option, const char *text, uint64_t unit_ns, uint64_t *out)
{
	if (!text)
		return true;

	double ns = time_ns(text, unit_ns);

	if (ns < 0)
		return usage_error("%s: \"%s\" is not a time; write it as 500us, 20ms, 1.5s or 2m",
				   option, text);
	if (ns > (double)MAX_TIME_NS)
		return usage_error("%s: the time \"%s\" is over the limit of a year", option, text);
	*out = (uint64_t)(ns + 0.5);
	return true;
}

bool parse_period(const char *option, const char *text, uint64_t *out)
{
	if (!parse_time(option, text, NS_PER_S, out))
		return false;
	return !text || *out >= NS_PER_MS ||
	       usage_error("%s: the time must be at least 1ms, not \"%s\"", option, text);
}

/* 0 if it is no unit. */
static uint64_t bytes_in(const char *suffix)
{
	static const char letters[] = "kmgt";
	const char *letter = *suffix ? strchr(letters, g_ascii_tolower(*suffix)) : NULL;
	const char *rest = letter ? suffix + 1 + (suffix[1] == 'i') : suffix;

	if (*rest && g_ascii_strcasecmp(rest, "b") != 0)
		return 0;
	return letter ? 1ULL << (10 * (letter - letters + 1)) : 1;
}

bool parse_size(const char *option, const char *text, uint64_t least, uint64_t most, uint64_t *out)
{
	if (!text)
		return true;

	double number;
	g_autofree char *suffix = split_number(text, &number);

	if (!suffix || !bytes_in(suffix))
		return usage_error("%s: \"%s\" is not a size; write it as 500K, 10M or 1.5G",
				   option, text);
	number *= (double)bytes_in(suffix);
	if (number < (double)least || number > (double)most)
		return usage_error("%s must be from %s to %s, not \"%s\"", option,
				   SIZE(known(least)), SIZE(known(most)), text);
	*out = (uint64_t)number;
	return true;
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

bool parse_number(const char *option, const char *text, uint64_t least, uint64_t most, guint64 *out)
{
	return !text || g_ascii_string_to_unsigned(text, 10, least, most, out, NULL) ||
	       usage_error("%s: \"%s\" is not a number from %lu to %lu", option, text, least, most);
}
