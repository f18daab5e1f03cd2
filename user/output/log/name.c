#include "output/log/name.h"

#include <string.h>

#define DATE_LETTERS "YymdHMSb"
/* Several times what a pause and its collection take, so that the count of pauses comes first. */
#define DEFAULT_BYTES_PER_PAUSE (16ULL << 10)
#define LEAST_DEFAULT_BYTES (16ULL << 20)

uint64_t log_size_limit(const struct log_settings *settings)
{
	if (settings->size_bytes)
		return settings->size_bytes;
	return MAX(settings->cycles * DEFAULT_BYTES_PER_PAUSE, LEAST_DEFAULT_BYTES);
}

static bool parse_count(const char *what, const char *text, unsigned int most, unsigned int *out,
			struct error *err)
{
	g_autofree char *stripped = g_strstrip(g_strdup(text));
	guint64 number;

	if (!g_ascii_string_to_unsigned(stripped, 10, 1, most, &number, NULL))
		return fail(err, "the number of %s must be from 1 to %u, not \"%s\"", what, most,
			    text);
	*out = (unsigned int)number;
	return true;
}

bool log_counts_parse(const char *files, const char *cycles, struct log_settings *settings,
		      struct error *err)
{
	settings->files = settings->cycles = 0;
	if (!files != !cycles)
		return fail(
			err,
			"a log rotates by a number of files and of cycles; give both or neither");
	return !files ||
	       (parse_count("log files", files, LOG_MAX_FILES, &settings->files, err) &&
		parse_count("log cycles", cycles, LOG_MAX_CYCLES, &settings->cycles, err));
}

static bool skip(const char **at, const char *token)
{
	bool found = g_str_has_prefix(*at, token);

	if (found)
		*at += strlen(token);
	return found;
}

/* Appends what the character or token at `*at` stands for, and steps over it. */
static bool expand_one(const char **at, const struct log_settings *settings, GDateTime *now,
		       GString *out, struct error *err)
{
	if (**at != '%') {
		g_string_append_c(out, *(*at)++);
	} else if (skip(at, "%%")) {
		g_string_append_c(out, '%');
	} else if (skip(at, "%pid") || skip(at, "%p")) {
		g_string_append_printf(out, "%d", settings->pid);
	} else if (skip(at, "%uid")) {
		g_string_append_printf(out, "%u", settings->uid);
	} else if ((*at)[1] && strchr(DATE_LETTERS, (*at)[1])) {
		g_autofree char *text = g_date_time_format(now, (char[]){ '%', (*at)[1], '\0' });

		g_string_append(out, text);
		*at += 2;
	} else if (skip(at, "%seq") || skip(at, "%#")) {
		return fail(err,
			    "a log with %%seq in its name needs a number of files and of cycles");
	} else {
		return fail(
			err,
			"the log's name has an unknown token at \"%s\"; there are %%seq, %%pid, "
			"%%uid, %%Y, %%y, %%m, %%b, %%d, %%H, %%M, %%S and %%%%",
			*at);
	}
	return true;
}

/* Cuts the pattern at each place for the number. */
static char **expand_parts(const struct log_settings *settings, GDateTime *now, struct error *err)
{
	g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
	g_autoptr(GString) part = g_string_new(NULL);
	bool numbered = false;

	for (const char *at = settings->pattern; *at;) {
		if (settings->files && (skip(&at, "#") || skip(&at, "%#") || skip(&at, "%seq"))) {
			g_strv_builder_add(parts, part->str);
			g_string_truncate(part, 0);
			numbered = true;
		} else if (numbered && *at == '/') {
			fail(err, "a log's number belongs in the file's name, not in a folder's");
			return NULL;
		} else if (!expand_one(&at, settings, now, part, err)) {
			return NULL;
		}
	}
	if (settings->files && !numbered)
		g_strv_builder_add_many(parts, g_string_append_c(part, '.')->str, "", NULL);
	else
		g_strv_builder_add(parts, part->str);
	return g_strv_builder_end(parts);
}

bool log_name_expand(const struct log_settings *settings, GDateTime *now, struct log_name *name,
		     struct error *err)
{
	if (!*settings->pattern || g_str_has_suffix(settings->pattern, "/"))
		return fail(err, "the log needs a file's name, not \"%s\"", settings->pattern);
	name->parts = expand_parts(settings, now, err);
	if (!name->parts)
		return false;

	g_autofree char *first = name->parts[0];
	const char *slash = strrchr(first, '/'), *file = slash ? slash + 1 : first;
	g_autofree char *folder = g_strndup(first, file - first);
	const char *start = settings->directory ? settings->directory : ".";

	name->parts[0] = g_strdup(file);
	name->folder = *folder == '/' ? g_strdup(folder) : g_build_filename(start, folder, NULL);
	return true;
}

void log_name_clear(struct log_name *name)
{
	g_clear_pointer(&name->folder, g_free);
	g_clear_pointer(&name->parts, g_strfreev);
}

char *log_name_of_file(const struct log_name *name, unsigned int number)
{
	g_autofree char *digits = g_strdup_printf("%03u", number);

	return g_strjoinv(digits, name->parts);
}
