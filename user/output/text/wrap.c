#include "output/text/wrap.h"

#include <stdbool.h>
#include <string.h>

/* What a reader copies, or reads as one. */
static const char phrases[] = "\\bgctrace( [a-z]+)?( --?[a-z][a-z-]*( ([0-9]\\w*|PID))?)+"
			      "|\\bjcmd( [0-9]+)? [A-Z]\\w*\\.\\w+"
			      "|\\b(jmap|go tool pprof) -\\w+"
			      "|\\bpid [0-9]+"
			      "|(?<![^ (])[0-9][0-9.]* [A-Za-z]+"
			      "|(?<![^ (\1])\"[^\"]{1,64}\"";

/* Moves past one character or one colour's code, and returns its columns. */
static int step(const char **at)
{
	gunichar c = g_utf8_get_char(*at);

	if (c == '\033') {
		*at += strcspn(*at, "m");
		*at += **at != '\0';
		return 0;
	}
	*at = g_utf8_next_char(*at);
	if (c < 0x80)
		return 1;
	return g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
}

int columns_of(const char *text)
{
	int columns = 0;

	while (*text)
		columns += step(&text);
	return columns;
}

size_t bytes_within(const char *text, int columns)
{
	const char *end = text;

	for (const char *at = text; *at && (columns -= step(&at)) >= 0;)
		end = at;
	return (size_t)(end - text);
}

static bool is_space(char c, bool kept_too)
{
	return c == ' ' || (kept_too && c == KEPT_SPACE);
}

int widest_word(const char *text)
{
	int widest = 0;

	for (int columns = 0; *text; widest = MAX(widest, columns)) {
		bool ends_word = is_space(*text, true);

		columns += step(&text);
		if (ends_word)
			columns = 0;
	}
	return widest;
}

static void keep_phrases(char *text)
{
	static GRegex *regex;
	g_autofree char *original = g_strdup(text);
	g_autoptr(GMatchInfo) match = NULL;
	int start, end;

	/* As bytes, or each match would check the whole text's UTF-8 again. */
	if (g_once_init_enter(&regex))
		g_once_init_leave(&regex, g_regex_new(phrases, G_REGEX_RAW, 0, NULL));
	for (g_regex_match(regex, original, 0, &match);
	     g_match_info_matches(match) && g_match_info_fetch_pos(match, 0, &start, &end);
	     g_match_info_next(match, NULL))
		for (int i = start; i < end; i++)
			if (text[i] == ' ')
				text[i] = KEPT_SPACE;
}

static bool first_word_fits(const char *text, int columns, bool kept_too)
{
	while (*text && !is_space(*text, kept_too))
		if ((columns -= step(&text)) < 0)
			return false;
	return true;
}

/* The last space up to `limit`, if there is one and what follows it fits a line of `columns`. */
static const char *break_at_space(const char *text, const char *limit, int columns, bool kept_too)
{
	const char *space = limit;

	while (space > text && !is_space(*space, kept_too))
		space--;
	if (space == text)
		return NULL;
	return space == limit || first_word_fits(space + 1, columns, kept_too) ? space : NULL;
}

/* A path, a class or a frame reads best if it is split between its parts. */
static const char *break_in_word(const char *text, const char *limit)
{
	for (const char *at = limit;
	     at - 1 > text && !is_space(at[-1], true) && !is_space(at[-2], true); at--)
		if (*at == '(' || (strchr("/.:", at[-1]) && g_ascii_isalpha(*at)))
			return at;
	return limit;
}

static const char *line_end(const char *text, int columns, int next_columns)
{
	const char *limit = text + bytes_within(text, columns);
	const char *content = text + strspn(text, " ");

	if (!*limit)
		return limit;
	/* However narrow the line, it takes something. */
	if (limit <= content) {
		if (*content)
			step(&content);
		return content;
	}

	const char *end = break_at_space(content, limit, next_columns, false)
				  ?: break_at_space(content, limit, next_columns, true);

	if (end)
		return end;
	/* A short first line stays empty if that keeps a word whole. */
	if (columns < next_columns && !first_word_fits(content, columns, true) &&
	    first_word_fits(content, next_columns, true))
		return text;
	return break_in_word(content, limit);
}

GPtrArray *wrap(const char *text, int first_columns, int columns)
{
	static const char kept[] = { KEPT_SPACE, '\0' };
	GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *marked = g_strchomp(g_strdup(text));
	const char *at = marked;

	if (marked[bytes_within(marked, first_columns)])
		keep_phrases(marked);
	do {
		const char *end = line_end(at, lines->len ? columns : first_columns, columns);
		char *line = g_strndup(at, (size_t)(end - at));

		g_ptr_array_add(lines, g_strchomp(g_strdelimit(line, kept, ' ')));
		for (at = end; is_space(*at, true);)
			at++;
	} while (*at);
	return lines;
}
