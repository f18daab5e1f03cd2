/* `gctrace -p PID` and `gctrace -- COMMAND`. */
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/trace_options.h"
#include "cli/values.h"
#include "output/stream.h"
#include "runtime/hotspot/agent_load.h"
#include "session/find.h"
#include "session/run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct request {
	GArray *pids;
	char **command;
	struct trace_options options;
	struct log_settings log;
	uint64_t duration_ns;
	uint64_t interval_ns;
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

static bool parse_request(int argc, char **argv, const char *overview, struct request *request)
{
	g_autofree char *closing = g_strconcat(overview, "\n", examples, NULL);
	struct usage usage = {
		.command = ON_TRACE,
		.arguments = "-p PID | -- COMMAND...",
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
	    !parse_period("--duration", given->duration, &request->duration_ns) ||
	    !parse_period("--interval", given->interval, &request->interval_ns))
		return false;
	if (request->command && !*request->command)
		return usage_error("there is no command after --");
	if (request->command && request->pids->len)
		return usage_error("give either -p PID or -- COMMAND, not both");
	if (!request->command && !request->pids->len)
		return usage_error("say what to trace: -p PID, or -- COMMAND");
	return true;
}

static bool open_session(struct session *session, const struct request *request,
			 const GPtrArray *only_for, struct error *err)
{
	struct tracer_config config = {
		.options = request->options,
		.max_targets = only_for ? only_for->len : RUN_MAX_TARGETS,
		.only_for = only_for,
	};
	struct log_settings log = request->log;

	log.style.pids = config.max_targets > 1;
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

static bool prepare_run(struct session *session, const struct request *request, struct error *err)
{
	return (!request->options.agent || agent_pass_to_children(err)) &&
	       open_session(session, request, NULL, err);
}

int trace_command(int argc, char **argv, const char *overview)
{
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	struct request request = { .pids = pids };
	struct session session = { 0 };
	struct error err;

	if (!parse_request(argc, argv, overview, &request))
		return EXIT_USAGE;
	if (given->version) {
		puts("gctrace " GCTRACE_VERSION);
		return EXIT_SUCCESS;
	}
	if (request.command ? !prepare_run(&session, &request, &err)
			    : !attach_all(&session, &request, &err)) {
		say("%s", err.text);
		return EXIT_FAILURE;
	}
	if (request.command)
		return run_traced(&session, request.command, request.duration_ns,
				  request.interval_ns);
	session.end_when_empty = true;
	session_run(&session, request.duration_ns, request.interval_ns);
	return session_close(&session);
}
