/* `gctrace list`: the processes that hold a runtime which gctrace knows. */
#include "cli/cli.h"
#include "cli/options.h"
#include "cli/print.h"

#include <stdio.h>
#include <unistd.h>

static gboolean json;

static const GOptionEntry entries[] = {
	JSON_OPTION(&json),
	G_OPTION_ENTRY_NULL,
};

static const struct usage usage = {
	.summary = "Shows the processes that can be traced. It attaches nothing.",
	.examples = "Example:\n  sudo gctrace list\n",
	.entries = { entries },
};

static void describe_process(pid_t pid, GPtrArray *records)
{
	g_autoptr(process_t) process = process_open(pid, NULL);
	g_autoptr(GPtrArray) found = instances_new();

	if (process)
		instances_find(process, found, NULL);
	for (guint i = 0; i < found->len; i++)
		g_ptr_array_add(records, instance_describe(found->pdata[i], RECORD_PROCESS));
}

int list_command(int argc, char **argv)
{
	if (!parse_options(&usage, &argc, &argv))
		return EXIT_USAGE;

	g_autoptr(GPtrArray) records = records_new();
	g_autoptr(GArray) pids = process_list();

	for (guint i = 0; i < pids->len; i++)
		describe_process(g_array_index(pids, pid_t, i), records);
	if (!records->len && geteuid() != 0)
		say("found nothing; run as root, with sudo, to see into processes");
	if (!json)
		dprintf(STDOUT_FILENO, "%-9s%-10s%-30s%-12s%s\n", "PID", "RUNTIME", "VERSION",
			"COLLECTOR", "COMMAND");
	return print_records(records, json);
}
