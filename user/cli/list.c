/* `gctrace list`: the processes that hold a runtime which gctrace knows. */
#include "cli/cli.h"
#include "cli/options.h"
#include "output/output.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static gboolean json;

static const GOptionEntry entries[] = {
	{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "One JSON object a line", NULL },
	G_OPTION_ENTRY_NULL,
};

static const struct usage usage = {
	.summary = "Shows the processes that can be traced. It attaches nothing.",
	.examples = "Example:\n  sudo gctrace list\n",
	.entries = { entries },
};

static guint list_process(pid_t pid, struct output *output)
{
	g_autoptr(process_t) process = process_open(pid, NULL);
	g_autoptr(GPtrArray) found = instances_new();

	if (process)
		instances_find(process, found, NULL);
	for (guint i = 0; i < found->len; i++) {
		g_autoptr(record_t) record = instance_describe(found->pdata[i], RECORD_PROCESS);

		output->write(output, record);
	}
	return found->len;
}

int list_command(int argc, char **argv)
{
	if (!parse_options(&usage, &argc, &argv))
		return EXIT_USAGE;

	struct output *output = stream_output_new(STDOUT_FILENO, &(struct format){ .json = json });
	g_autoptr(GArray) pids = process_list();
	guint count = 0;

	if (!json)
		dprintf(STDOUT_FILENO, "%-9s%-10s%-30s%-12s%s\n", "PID", "RUNTIME", "VERSION",
			"COLLECTOR", "COMMAND");
	for (guint i = 0; i < pids->len; i++)
		count += list_process(g_array_index(pids, pid_t, i), output);

	bool written = output->flush(output) || errno == EPIPE;

	if (!written)
		say("cannot write the output: %s", g_strerror(errno));
	else if (!count && geteuid() != 0)
		say("found nothing; run as root, with sudo, to see into processes");
	output->free(output);
	return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
