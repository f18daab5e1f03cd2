/* `gctrace serve`: its command line. cli/serve/ has the rest. */
#include "cli/cli.h"
#include "cli/log_options.h"
#include "cli/options.h"
#include "process/scan.h"
#include "serve/control.h"
#include "serve/service.h"
#include "trace/kernel.h"

#define DEFAULT_LISTEN "127.0.0.1:9747"
#define DEFAULT_MAX_TARGETS 128
#define DEFAULT_MAX_HITS_PER_S 50000
#define RUNTIMES_IN_A_PROCESS 4

static struct {
	char **pids, *cgroup, *listen, *control, *interval, *max_targets, *max_hit_rate;
	gboolean all, json, phases;
} given;

static const GOptionEntry entries[] = {
	PID_OPTION(&given.pids, "Trace this process; may be repeated"),
	{ "cgroup", 0, 0, G_OPTION_ARG_FILENAME, &given.cgroup,
	  "Trace the processes in this cgroup and below it", "PATH" },
	{ "all", 0, 0, G_OPTION_ARG_NONE, &given.all, "Trace every process", NULL },
	{ "listen", 0, 0, G_OPTION_ARG_FILENAME, &given.listen,
	  "Serve /metrics here (" DEFAULT_LISTEN ")", "ADDR:PORT" },
	CONTROL_OPTION(&given.control),
	{ "max-targets", 0, 0, G_OPTION_ARG_FILENAME, &given.max_targets,
	  "Trace at most this many runtimes (" G_STRINGIFY(DEFAULT_MAX_TARGETS) ")", "N" },
	{ "max-hit-rate", 0, 0, G_OPTION_ARG_FILENAME, &given.max_hit_rate,
	  "Detach a target's optional probes above N hits a second (" G_STRINGIFY(
		  DEFAULT_MAX_HITS_PER_S) "; 0 is never)",
	  "N" },
	{ "json", 0, 0, G_OPTION_ARG_NONE, &given.json, "Log one JSON object a line", NULL },
	{ "phases", 0, 0, G_OPTION_ARG_NONE, &given.phases,
	  "Log phases and evacuation under each text line", NULL },
	{ "interval", 'i', 0, G_OPTION_ARG_FILENAME, &given.interval,
	  "Log a cumulative summary this often", "TIME" },
	G_OPTION_ENTRY_NULL,
};

static const struct usage usage = {
	.arguments = "-p PID... | --cgroup PATH | --all",
	.summary = "Traces processes as they come and go, and serves their metrics to Prometheus.",
	.examples = "Examples:\n"
		    "  sudo gctrace serve --all\n"
		    "  sudo gctrace serve --cgroup /sys/fs/cgroup/kubepods.slice --listen :9747\n"
		    "  sudo gctrace serve -p 4242 -p 4343 --json --log gc.jsonl\n",
	.entries = { entries, trace_option_entries, log_option_entries },
	.takes_operands = true,
};

static bool parse_number(const char *option, const char *text, uint64_t least, uint64_t most,
			 guint64 *out)
{
	return !text || g_ascii_string_to_unsigned(text, 10, least, most, out, NULL) ||
	       usage_error("%s: \"%s\" is not a number from %lu to %lu", option, text, least, most);
}

static bool parse_limits(const GArray *pids, struct tracer_config *tracer)
{
	guint64 targets = pids->len ? MIN(pids->len * RUNTIMES_IN_A_PROCESS, MAX_TARGETS)
				    : DEFAULT_MAX_TARGETS;

	tracer->max_hits_per_s = DEFAULT_MAX_HITS_PER_S;
	if (!parse_number("--max-targets", given.max_targets, 1, MAX_TARGETS, &targets) ||
	    !parse_number("--max-hit-rate", given.max_hit_rate, 0, UINT32_MAX,
			  &tracer->max_hits_per_s))
		return false;
	tracer->max_targets = (unsigned int)targets;
	return true;
}

static bool parse_config(int argc, char **argv, GArray *pids, struct service_config *config)
{
	struct error err;

	if (!parse_options(&usage, &argc, &argv))
		return false;
	if (argc > 1 && !given.pids)
		return usage_error("unexpected argument \"%s\"", argv[1]);
	/* As in `-p $(pidof java)`. */
	if (!parse_pids(given.pids, pids) || (argc > 1 && !parse_pids(argv + 1, pids)))
		return false;
	if (!!pids->len + !!given.cgroup + !!given.all != 1)
		return usage_error("say what to trace with one of -p PID, --cgroup PATH and --all");
	if (!http_parse_address(given.listen ? given.listen : DEFAULT_LISTEN, &config->address,
				&err))
		return usage_error("--listen: %s", err.text);
	if (!parse_limits(pids, &config->tracer) || !trace_options_given(&config->tracer.options) ||
	    !log_options_given(&config->tracer.options, pids, &config->log))
		return false;
	config->control_path = given.control;
	config->log.format =
		(struct format){ .json = given.json, .phases = given.phases, .pids = true };
	return parse_period("--interval", given.interval, &config->interval_ns);
}

static bool open_processes(const GArray *pids, GPtrArray *processes, struct error *err)
{
	for (guint i = 0; i < pids->len; i++) {
		struct process *process = process_open(g_array_index(pids, pid_t, i), err);

		if (!process)
			return fail_in(err, "pid %d", g_array_index(pids, pid_t, i));
		g_ptr_array_add(processes, process);
	}
	return true;
}

int serve_command(int argc, char **argv)
{
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	g_autoptr(GPtrArray) processes =
		g_ptr_array_new_with_free_func((GDestroyNotify)process_unref);
	g_autofree char *cgroup = NULL;
	struct service_config config = { 0 };
	struct error err;

	if (!parse_config(argc, argv, pids, &config))
		return EXIT_USAGE;
	if (!scan_check_proc(&err) || !open_processes(pids, processes, &err) ||
	    (given.cgroup && !(cgroup = scan_find_cgroup(given.cgroup, &err)))) {
		say("%s", err.text);
		return EXIT_FAILURE;
	}
	config.selection = (struct selection){ pids->len ? processes : NULL, cgroup };
	return service_run(&config);
}
