/* `gctrace serve`: its command line. serve/ has the rest. */
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/trace_options.h"
#include "cli/values.h"
#include "process/scan.h"
#include "serve/service.h"
#include "session/children.h"
#include "trace/kernel.h"

#define RUNTIMES_IN_A_PROCESS 4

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

static bool parse_limits(const GArray *pids, struct tracer_config *tracer)
{
	guint64 targets = pids->len && !given->children
				  ? MIN(pids->len * RUNTIMES_IN_A_PROCESS, MAX_TARGETS)
				  : DEFAULT_MAX_TARGETS;

	tracer->max_hits_per_s = DEFAULT_MAX_HITS_PER_S;
	if (!parse_number("--max-targets", given->max_targets, 1, MAX_TARGETS, &targets) ||
	    !parse_number("--max-hit-rate", given->max_hit_rate, 0, UINT32_MAX,
			  &tracer->max_hits_per_s))
		return false;
	tracer->max_targets = (unsigned int)targets;
	return true;
}

static bool parse_config(int argc, char **argv, GArray *pids, struct service_config *config)
{
	struct error err;

	given = parse_options(&usage, argc, argv);
	if (!given)
		return false;
	if (given->operands && !given->pid)
		return usage_error("unexpected argument \"%s\"", given->operands[0]);
	/* As in `-p $(pidof java)`. */
	if (!parse_pids(given->pid, pids) || !parse_pids(given->operands, pids))
		return false;
	if (!!pids->len + !!given->cgroup + !!given->all != 1)
		return usage_error("say what to trace with one of -p PID, --cgroup PATH and --all");
	if (given->children && !pids->len)
		return usage_error("--children goes with -p PID");
	if (!http_parse_address(given->listen ? given->listen : DEFAULT_LISTEN, &config->address,
				&err))
		return usage_error("--listen: %s", err.text);
	if (!parse_limits(pids, &config->tracer) ||
	    !trace_options_given(given, &config->tracer.options) ||
	    !log_options_given(given, pids, &config->log))
		return false;
	config->control_path = given->control;
	config->log.style.pids = true;
	return parse_period("--interval", given->interval, &config->interval_ns);
}

int serve_command(int argc, char **argv)
{
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	g_autoptr(GPtrArray) processes = NULL;
	g_autofree char *cgroup = NULL;
	struct service_config config = { 0 };
	struct error err;

	if (!parse_config(argc, argv, pids, &config))
		return EXIT_USAGE;
	if (!scan_check_proc(&err) ||
	    (pids->len && !(processes = selection_open_processes(pids, &err))) ||
	    (given->cgroup && !(cgroup = scan_find_cgroup(given->cgroup, &err)))) {
		say("%s", err.text);
		return EXIT_FAILURE;
	}
	config.selection = (struct selection){ processes, given->children, cgroup };
	if (processes && !given->children)
		children_mention(pids, CHILDREN_PATIENCE_US);
	return service_run(&config);
}
