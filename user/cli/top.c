/* `gctrace top`: its command line. top/ has the rest. */
#include "top/top.h"
#include "base/clock.h"
#include "cli/commands.h"
#include "cli/selection_options.h"
#include "cli/trace_options.h"
#include "cli/values.h"

#define SHORTEST_INTERVAL_NS (100 * NS_PER_MS)

static const struct options *given;

static const struct usage usage = {
	.command = ON_TOP,
	.arguments = "[-p PID... | --cgroup PATH]",
	.summary = "Shows every process that can be traced on one live screen, worst first.\n"
		   "Off a terminal it traces for five seconds, and prints one table.",
	.examples = "Keys: arrows select and sort, r reverses, Enter shows one process, q leaves.\n"
		    "\n"
		    "Examples:\n"
		    "  sudo gctrace top\n"
		    "  sudo gctrace top --cgroup /sys/fs/cgroup/kubepods.slice\n"
		    "  sudo gctrace top -p 4242 -p 4343 -d 30s > table.txt\n",
	.takes_operands = true,
};

static bool parse_config(int argc, char **argv, GArray *pids, struct top_config *config)
{
	given = parse_options(&usage, argc, argv);
	if (!given || !selection_pids_given(given, pids))
		return false;
	if (pids->len && given->cgroup)
		return usage_error("give only one of -p PID and --cgroup PATH");
	if (!selection_limits_given(given, pids, &config->tracer) ||
	    !trace_options_given(given, &config->tracer.options) ||
	    !parse_period("--duration", given->duration, &config->duration_ns) ||
	    !parse_period("--interval", given->interval, &config->interval_ns))
		return false;
	return !given->interval || config->interval_ns >= SHORTEST_INTERVAL_NS ||
	       usage_error("--interval: \"%s\" is too short; give 100ms or more", given->interval);
}

int top_command(int argc, char **argv)
{
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	struct top_config config = { 0 };

	if (!parse_config(argc, argv, pids, &config))
		return EXIT_USAGE;
	return selection_open(given, pids, &config.selection) ? top_run(&config) : EXIT_FAILURE;
}
