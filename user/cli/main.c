#include "cli/commands.h"

#include <glib.h>
#include <string.h>

static const struct {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *purpose;
} commands[] = {
	{ "top", top_command, "watch every process on one live screen, worst first" },
	{ "heap", heap_command, "show what fills a JVM's heap, without stopping it" },
	{ "serve", serve_command, "trace many processes, and serve their metrics to Prometheus" },
	{ "ctl", ctl_command, "show the state of `gctrace serve`, or change its log" },
	{ "list", list_command, "show the processes that can be traced" },
	{ "info", info_command, "describe a process: sizes, limits, and what can be traced" },
	{ "roots", roots_command, "count a JVM's GC roots by kind; it stops the JVM" },
	{ "report", report_command, "summarise saved JSON lines, as text, a page or a trace" },
	{ "translate", translate_command, "name a number from JVMTI, a collector or a JIT" },
};

static char *command_overview(void)
{
	GString *text = g_string_new("Commands, each with its own --help:\n");

	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		g_string_append_printf(text, "  gctrace %-11s%s\n", commands[i].name,
				       commands[i].purpose);
	return g_string_free(text, FALSE);
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc > 1 && i < G_N_ELEMENTS(commands); i++) {
		if (strcmp(argv[1], commands[i].name) != 0)
			continue;

		g_autofree char *name = g_strconcat("gctrace ", commands[i].name, NULL);

		g_set_prgname(name);
		return commands[i].run(argc - 1, argv + 1);
	}

	g_autofree char *overview = command_overview();

	g_set_prgname("gctrace");
	return trace_command(argc, argv, overview);
}
