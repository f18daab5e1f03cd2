/* `gctrace translate KIND VALUE`: libgctranslate on the command line. */
#include "cli/commands.h"
#include "cli/options.h"
#include "output/stream.h"

#include <errno.h>
#include <gctrace/translate.h>
#include <stdio.h>
#include <unistd.h>

static const struct {
	const char *name;
	translate_fn translate;
} kinds[] = {
	{ "event", gctranslate_jvmti_event },
	{ "state", gctranslate_jvmti_thread_state },
	{ "error", gctranslate_jvmti_error },
	{ "phase", gctranslate_jvmti_phase },
	{ "root-kind", gctranslate_jvmti_root_kind },
	{ "ref-kind", gctranslate_jvmti_ref_kind },
	{ "heap-ref-kind", gctranslate_jvmti_heap_ref_kind },
	{ "concurrent-status", gctranslate_concurrent_status },
	{ "jit-result", gctranslate_jit_result },
	{ "jit-role", gctranslate_jit_role },
};

static char *kind_names(const char *separator)
{
	GString *names = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		g_string_append_printf(names, "%s%s", i ? separator : "", kinds[i].name);
	return g_string_free(names, FALSE);
}

static translate_fn parse_kind(const char *text)
{
	g_autofree char *name = g_strdelimit(g_strstrip(g_strdup(text)), "_", '-');
	g_autofree char *names = kind_names(", ");

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (!g_ascii_strcasecmp(name, kinds[i].name))
			return kinds[i].translate;
	usage_error("\"%s\" is not a kind; the kinds are %s", text, names);
	return NULL;
}

static bool parse_value(const char *text, guint64 *value)
{
	g_autofree char *digits = g_strstrip(g_strdup(text));
	bool hex = !g_ascii_strncasecmp(digits, "0x", 2);
	g_autoptr(GError) error = NULL;

	if (g_ascii_string_to_unsigned(digits + (hex ? 2 : 0), hex ? 16 : 10, 0, G_MAXUINT64, value,
				       &error))
		return true;
	if (error->code == G_NUMBER_PARSER_ERROR_OUT_OF_BOUNDS)
		return usage_error("the value \"%s\" does not fit in 64 bits", text);
	return usage_error("the value \"%s\" is not a number; write it as 81 or 0x51", text);
}

/* The option parser would call it an unknown option. */
static bool refuse_negative(char **argv)
{
	for (; *argv; argv++)
		if ((*argv)[0] == '-' && g_ascii_isdigit((*argv)[1]))
			return usage_error(
				"the value \"%s\" is negative, and no kind has such values", *argv);
	return true;
}

int translate_command(int argc, char **argv)
{
	g_autofree char *names = kind_names("\n  ");
	g_autofree char *closing = g_strconcat("Kinds:\n  ", names,
					       "\n\nExamples:\n"
					       "  gctrace translate event 81\n"
					       "  gctrace translate state 0x291\n",
					       NULL);
	const struct usage usage = {
		.command = ON_TRANSLATE,
		.arguments = "KIND VALUE",
		.summary =
			"Names a number from JVMTI, a collector or a JIT. VALUE is decimal or hex.",
		.examples = closing,
		.takes_operands = true,
	};
	const struct options *given =
		refuse_negative(argv) ? parse_options(&usage, argc, argv) : NULL;
	char text[GCTRANSLATE_MAX];
	guint64 value;

	if (!given)
		return EXIT_USAGE;
	if (!given->operands || g_strv_length(given->operands) != 2) {
		usage_error("give one KIND and one VALUE, as in: event 81");
		return EXIT_USAGE;
	}

	translate_fn translate = parse_kind(given->operands[0]);

	if (!translate || !parse_value(given->operands[1], &value))
		return EXIT_USAGE;
	translate(text, sizeof(text), value);
	return output_status(dprintf(STDOUT_FILENO, "%s\n", text) < 0 ? errno : 0);
}
