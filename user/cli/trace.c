/* `gctrace -p PID`, `gctrace --cgroup PATH` and `gctrace -- COMMAND`. */
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/trace_options.h"
#include "cli/values.h"
#include "output/stream.h"
#include "process/scan.h"
#include "runtime/hotspot/agent_load.h"
#include "session/children.h"
#include "session/find.h"
#include "session/run.h"
#include "trace/kernel.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct request {
	GArray *pids;
	char **command;
	struct trace_options options;
	struct log_settings log;
	struct run_settings run;
	guint64 max_targets;
};

static const struct options *given;

static const char examples[] =
	"TIME is written as 500us, 20ms, 1.5s or 2m.\n"
	"\n"
	"Examples:\n"
	"  sudo gctrace -p 4242                       every pause, and a summary on Ctrl-C\n"
	"  sudo gctrace -p 4242 --slower-than 20ms    only the slow ones\n"
	"  sudo gctrace -p 4242 --summary -i 10       histograms, every ten seconds\n"
	"  sudo gctrace -p 4242 -d 5m --json > gc.jsonl\n"
	"  sudo gctrace -p 4242 --children            a master process and its workers\n"
	"  sudo gctrace -- java -jar app.jar          from before its first GC\n";

/* Cuts argv at the first "--", and returns what follows it, or NULL. */
static char **split_command(int *argc, char **argv)
{
	for (int i = 1; i < *argc; i++) {
		if (strcmp(argv[i], "--") != 0)
			continue;
		*argc = i;
		argv[i] = NULL;
		return argv + i + 1;
	}
	return NULL;
}

static bool check_choice(const struct request *request)
{
	int choices = !!request->pids->len + !!given->cgroup + !!request->command;
	bool follows = request->command || given->cgroup || given->children;

	if (request->command && !*request->command)
		return usage_error("there is no command after --");
	if (choices > 1)
		return usage_error("give only one of -p PID, --cgroup PATH and -- COMMAND");
	if (!choices)
		return usage_error("say what to trace: -p PID, --cgroup PATH or -- COMMAND");
	if (given->children && given->cgroup)
		return usage_error("--children goes with -p PID");
	if (given->agent && follows && !request->command)
		return usage_error("--agent loads code only into the processes that -p names, so "
				   "it cannot go with --children or --cgroup");
	if (given->max_targets && !follows)
		return usage_error("--max-targets goes with --children, --cgroup or -- COMMAND");
	return true;
}

static bool parse_request(int argc, char **argv, const char *overview, struct request *request)
{
	g_autofree char *closing = g_strconcat(overview, "\n", examples, NULL);
	struct usage usage = {
		.command = ON_TRACE,
		.arguments = "-p PID | --cgroup PATH | -- COMMAND...",
		.summary =
			"Shows every pause of a running JVM or other collected runtime, and why it\n"
			"was long, with no restart, flag or agent.",
		.examples = closing,
	};

	request->command = split_command(&argc, argv);
	given = parse_options(&usage, argc, argv);
	if (!given)
		return false;
	if (given->version)
		return true;
	if (!parse_pids(given->pid, request->pids) ||
	    !trace_options_given(given, &request->options) ||
	    !log_options_given(given, request->pids, &request->log) ||
	    !parse_period("--duration", given->duration, &request->run.duration_ns) ||
	    !parse_period("--interval", given->interval, &request->run.interval_ns) ||
	    !parse_number("--max-targets", given->max_targets, 1, MAX_TARGETS,
			  &request->max_targets))
		return false;
	return check_choice(request);
}

static bool open_session(struct session *session, const struct request *request,
			 const GPtrArray *only_for, struct error *err)
{
	struct tracer_config config = {
		.options = request->options,
		.max_targets = only_for ? only_for->len : (unsigned int)request->max_targets,
		.only_for = only_for,
		.follow_processes = !only_for,
	};
	struct log_settings log = request->log;

	log.style.pids = !only_for || only_for->len > 1;
	log.style.colour = stream_wants_colour(STDOUT_FILENO);
	if (!session_open(session, &config, err))
		return false;
	if (log.pattern && !session_start_log(session, &log, err)) {
		session_close(session);
		return false;
	}
	/* With a log, a command has stdout to itself. */
	if (!log.pattern || !request->command)
		join_add_output(session->join,
				stream_output_new(STDOUT_FILENO, log.format, &log.style));
	return true;
}

static bool attach_all(struct session *session, const struct request *request, struct error *err)
{
	g_autoptr(GPtrArray) found = instances_new();

	if (!find_planned(request->pids, &request->options, found, err) ||
	    !open_session(session, request, found, err))
		return false;
	session_catch_signals();
	while (found->len) {
		struct instance *instance = g_ptr_array_steal_index(found, 0);
		pid_t pid = process_pid(instance->process);

		if (!tracer_add(session->tracer, instance, err)) {
			session_close(session);
			return fail_in(err, "pid %d", pid);
		}
	}
	return true;
}

static int failure(const struct error *err)
{
	say("%s", err->text);
	return EXIT_FAILURE;
}

static int trace_processes(struct session *session, const struct request *request)
{
	struct error err;

	if (!attach_all(session, request, &err)) {
		say("%s", err.text);
		children_mention(request->pids, CHILDREN_PATIENCE_US);
		return EXIT_FAILURE;
	}
	children_mention(request->pids, 0);
	session->end_when_empty = true;
	session_run(session, request->run.duration_ns, request->run.interval_ns);

	bool still_running = tracer_target_count(session->tracer);
	int status = session_close(session);

	if (still_running)
		children_mention(request->pids, CHILDREN_PATIENCE_AT_EXIT_US);
	return status;
}

static int trace_selection(struct session *session, const struct request *request)
{
	g_autoptr(GPtrArray) processes = NULL;
	g_autofree char *cgroup = NULL;
	struct error err;

	if (given->cgroup)
		cgroup = scan_find_cgroup(given->cgroup, &err);
	else
		processes = selection_open_processes(request->pids, &err);
	if ((!cgroup && !processes) || !open_session(session, request, NULL, &err))
		return failure(&err);
	return run_selection(session, &(struct selection){ processes, given->children, cgroup },
			     &request->run);
}

static int trace_new_command(struct session *session, const struct request *request)
{
	struct error err;

	if ((request->options.agent && !agent_pass_to_children(&err)) ||
	    !open_session(session, request, NULL, &err))
		return failure(&err);
	return run_command(session, request->command, &request->run);
}

int trace_command(int argc, char **argv, const char *overview)
{
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	struct request request = { .pids = pids, .max_targets = DEFAULT_MAX_TARGETS };
	struct session session = { 0 };

	request.run.options = &request.options;
	if (!parse_request(argc, argv, overview, &request))
		return EXIT_USAGE;
	if (given->version) {
		puts("gctrace " GCTRACE_VERSION);
		return EXIT_SUCCESS;
	}
	if (request.command)
		return trace_new_command(&session, &request);
	return given->cgroup || given->children ? trace_selection(&session, &request)
						: trace_processes(&session, &request);
}
