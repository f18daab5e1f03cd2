#include "cli/options.h"

#include "base/error.h"
#include "serve/control.h"

#include <stdarg.h>
#include <stdio.h>

static struct options given;

/* clang-format off */
#define ROW(name, letter, commands, kind, value, help) \
	{ commands, { #name, letter, 0, kind, &given.name, help, value } },
#define FLAG_ROW(name, letter, commands, help) \
	ROW(name, letter, commands, G_OPTION_ARG_NONE, "", help)
/* Values are read as file names, which GLib passes on as the bytes that they are. */
#define VALUE_ROW(name, letter, commands, value, help) \
	ROW(name, letter, commands, G_OPTION_ARG_FILENAME, value, help)
#define VALUES_ROW(name, letter, commands, value, help) \
	ROW(name, letter, commands, G_OPTION_ARG_FILENAME_ARRAY, value, help)
/* clang-format on */

static const struct {
	unsigned int commands;
	GOptionEntry entry;
} rows[] = { OPTIONS(FLAG_ROW, VALUE_ROW, VALUES_ROW) };

bool usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *complaint = g_strdup_vprintf(format, args);
	va_end(args);
	say("%s; see `%s --help`", complaint, g_get_prgname());
	return false;
}

static void add_entry(GOptionContext *context, GOptionEntry entry)
{
	const GOptionEntry entries[] = { entry, G_OPTION_ENTRY_NULL };

	g_option_context_add_main_entries(context, entries, NULL);
}

/* The context only points to the strings that are made here, so `texts` keeps them. */
static void add_options(GOptionContext *context, enum command_bit command, GStringChunk *texts)
{
	g_autofree char *any_format = format_names("|");

	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
		GOptionEntry entry = rows[i].entry;

		if (!(rows[i].commands & command))
			continue;
		entry.long_name =
			g_strdelimit(g_string_chunk_insert(texts, entry.long_name), "_", '-');
		if (entry.arg == G_OPTION_ARG_NONE)
			entry.arg_description = NULL;
		else if (entry.arg_description == A_FORMAT)
			entry.arg_description = g_string_chunk_insert(texts, any_format);
		add_entry(context, entry);
	}
}

/* `chosen` has a place for each format. */
static void add_format_flags(GOptionContext *context, gboolean *chosen)
{
	for (size_t i = 0; i < format_count; i++)
		if (formats[i].help)
			add_entry(context, (GOptionEntry){ .long_name = formats[i].name,
							   .arg_data = &chosen[i],
							   .description = formats[i].help });
}

static bool take_format(const gboolean *chosen)
{
	for (size_t i = 0; i < format_count; i++) {
		if (!chosen[i])
			continue;
		if (given.output_format)
			return usage_error("give either --%s or --%s, not both",
					   given.output_format->name, formats[i].name);
		given.output_format = &formats[i];
	}
	if (!given.output_format)
		given.output_format = format_default();
	return true;
}

/* GLib would print the help's ellipsis as "?", as gctrace stays in the C locale. */
static void print_help(const char *text)
{
	g_autoptr(GString) help = g_string_new(text);

	g_string_replace(help, "\u2026", "...", 0);
	fputs(help->str, stdout);
}

static bool parse(const struct usage *usage, int argc, char **argv)
{
	g_autoptr(GStringChunk) texts = g_string_chunk_new(512);
	g_autoptr(GOptionContext) context = g_option_context_new(usage->arguments);
	g_autofree gboolean *chosen = g_new0(gboolean, format_count);
	g_autoptr(GError) error = NULL;

	g_set_print_handler(print_help);
	g_option_context_set_summary(context, usage->summary);
	g_option_context_set_description(context, usage->examples);
	add_options(context, usage->command, texts);
	if (usage->command & ON_FORMATTED)
		add_format_flags(context, chosen);
	add_entry(context, (GOptionEntry){ .long_name = G_OPTION_REMAINING,
					   .arg = G_OPTION_ARG_FILENAME_ARRAY,
					   .arg_data = &given.operands });
	if (!g_option_context_parse(context, &argc, &argv, &error))
		return usage_error("%s", error->message);
	if (given.operands && !usage->takes_operands)
		return usage_error("unexpected argument \"%s\"", given.operands[0]);
	return take_format(chosen);
}

const struct options *parse_options(const struct usage *usage, int argc, char **argv)
{
	return parse(usage, argc, argv) ? &given : NULL;
}
