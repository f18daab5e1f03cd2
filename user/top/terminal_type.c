#include "top/terminal_type.h"

#include "base/carried.h"

#include <curses.h>
#include <glib.h>
#include <term.h>
#include <unistd.h>

/* For a type that is not carried under its own name. The first match counts. */
static const struct {
	const char *pattern;
	const char *carried;
} relatives[] = {
	{ "screen*256color*", "screen-256color" },
	{ "screen*", "screen" },
	{ "tmux*", "tmux" },
	{ "rxvt*", "rxvt" },
	{ "linux*", "linux" },
	{ "xterm*", "xterm" },
	{ "alacritty*", "xterm" },
	{ "foot*", "xterm" },
	{ "konsole*", "xterm" },
	{ "vte*", "xterm" },
	{ "wezterm*", "xterm" },
	{ "putty*", "linux" },
	{ "st-*", "screen" },
};

static bool load(const char *name)
{
	return setupterm(name, STDOUT_FILENO, &(int){ 0 }) == OK;
}

/* ncurses takes an entry itself, in place of a folder, from TERMINFO. */
static bool load_carried(const char *name)
{
	g_auto(GStrv) entries = g_strsplit(carried_terminals, "\n", -1);
	g_autofree char *start = g_strconcat(name, " ", NULL);

	for (char **line = entries; *line; line++)
		if (g_str_has_prefix(*line, start))
			return g_setenv("TERMINFO", *line + strlen(start), TRUE) && load(name) &&
			       g_setenv("TERM", name, TRUE);
	return false;
}

bool terminal_type_load(void)
{
	g_autofree char *name = g_strdup(g_getenv("TERM"));

	if (load(NULL))
		return true;
	if (!carried_terminals || !name)
		return false;
	if (load_carried(name))
		return true;
	for (size_t i = 0; i < G_N_ELEMENTS(relatives); i++)
		if (g_pattern_match_simple(relatives[i].pattern, name))
			return load_carried(relatives[i].carried);
	return false;
}
