/* `gctrace info -p PID`: what a process runs, its sizes and limits, and what could be traced. */
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/print.h"
#include "cli/trace_options.h"
#include "cli/values.h"
#include "session/find.h"
#include "trace/trial.h"

#include <stdlib.h>

static const struct options *given;

static const struct usage usage = {
	.command = ON_INFO,
	.arguments = "-p PID",
	.summary =
		"Shows a process's runtime, collector, memory sizes and limits, and what can be\n"
		"traced in it. It attaches nothing.",
	.examples = "Example:\n  sudo gctrace info -p 4242\n",
};

int info_command(int argc, char **argv)
{
	const struct trace_options everything = {
		.why = true, .jit = true, .stacks = true, .alloc = true
	};
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	g_autoptr(GPtrArray) found = instances_new();
	g_autoptr(GPtrArray) records = records_new();
	struct error err;

	given = parse_options(&usage, argc, argv);
	if (!given || !parse_pids(given->pid, pids) || !btf_option_given(given) ||
	    !(pids->len || usage_error("say which process: -p PID")))
		return EXIT_USAGE;
	if (!find_planned(pids, &everything, found, &err)) {
		say("%s", err.text);
		return EXIT_FAILURE;
	}
	for (guint i = 0; i < found->len; i++) {
		struct instance *instance = found->pdata[i];

		trial_run(instance);
		g_ptr_array_add(records, instance_describe(instance, RECORD_INFO));
	}
	return print_records(given->output_format, NULL, records);
}
