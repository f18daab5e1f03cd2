/* `gctrace serve`: its command line. serve/ has the rest. */
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/selection_options.h"
#include "cli/trace_options.h"
#include "cli/values.h"
#include "serve/service.h"

static const struct options *given;

static const struct usage usage = {
	.command = ON_SERVE,
	.arguments = "-p PID... | --cgroup PATH | --all",
	.summary = "Traces processes as they come and go, and serves their metrics to Prometheus.",
	.examples = "Examples:\n"
		    "  sudo gctrace serve --all\n"
		    "  sudo gctrace serve --cgroup /sys/fs/cgroup/kubepods.slice --listen :9747\n"
		    "  sudo gctrace serve -p 4242 -p 4343 --json --log gc.jsonl\n",
	.takes_operands = true,
};

static bool parse_config(int argc, char **argv, GArray *pids, struct service_config *config)
{
	struct error err;

	given = parse_options(&usage, argc, argv);
	if (!given || !selection_pids_given(given, pids))
		return false;
	if (!!pids->len + !!given->cgroup + !!given->all != 1)
		return usage_error("say what to trace with one of -p PID, --cgroup PATH and --all");
	if (!http_parse_address(given->listen ? given->listen : DEFAULT_LISTEN, &config->address,
				&err))
		return usage_error("--listen: %s", err.text);
	if (!selection_limits_given(given, pids, &config->tracer) ||
	    !trace_options_given(given, &config->tracer.options) ||
	    !log_options_given(given, pids, &config->log))
		return false;
	config->control_path = given->control;
	config->log.style.pids = true;
	config->log.waits_for_disk = true; /* the metrics do not depend on it */
	return parse_period("--interval", given->interval, &config->interval_ns);
}

int serve_command(int argc, char **argv)
{
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	struct service_config config = { 0 };

	if (!parse_config(argc, argv, pids, &config))
		return EXIT_USAGE;
	return selection_open(given, pids, &config.selection) ? service_run(&config) : EXIT_FAILURE;
}
