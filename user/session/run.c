#include "session/run.h"

#include "session/discovery.h"
#include "session/main_call.h"

#include <errno.h>
#include <glib-unix.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>

#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127
#define SIGNAL_CHECK_MS 250
/* For what a command leaves behind to start a runtime. An ssh-agent must not keep gctrace. */
#define LINGER_US (2 * G_TIME_SPAN_SECOND)

struct run {
	struct session *session;
	const struct selection *selection;
	struct discovery *discovery;
	struct launcher *launcher; /* or NULL */
	gint64 active_at_us;	   /* when the command or a target was last seen running */
	gint64 command_at_us;	   /* the same for the command alone; 0 once its end is said */
	bool traced_any;
};

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "es";
}

static void observe(const struct record *record, void *context)
{
	struct run *run = context;

	run->traced_any |= record->type == RECORD_ATTACH;
	/* Its slot is free, and after an exec there may be another runtime. */
	if (record->type == RECORD_DETACH && run->discovery)
		discovery_recheck(run->discovery, (pid_t)record->pid.value);
}

static bool command_expects_more(struct run *run)
{
	gint64 now_us = g_get_monotonic_time();
	unsigned int left = discovery_process_count(run->discovery);

	if (!launcher_ended(run->launcher, NULL)) {
		run->active_at_us = run->command_at_us = now_us;
		return true;
	}
	if (tracer_target_count(run->session->tracer)) {
		run->active_at_us = now_us;
		if (run->command_at_us && now_us - run->command_at_us > LINGER_US) {
			say("the command has ended, and what it left running is still traced");
			run->command_at_us = 0;
		}
	}
	if (left && now_us - run->active_at_us > LINGER_US)
		say("the command left %u process%s running untraced", left, plural(left));
	return left && now_us - run->active_at_us <= LINGER_US;
}

static bool expects_more(void *context)
{
	struct run *run = context;

	if (run->launcher)
		return command_expects_more(run);
	return run->selection->cgroup || discovery_process_count(run->discovery);
}

static void say_missed(const struct missed *missed, unsigned int still_untraced)
{
	if (missed->with_runtime)
		say("%" PRIu64 " process%s with a runtime came and went untraced",
		    missed->with_runtime, plural(missed->with_runtime));
	if (missed->unexamined)
		say("%" PRIu64 " process%s ended too soon to be checked for a runtime",
		    missed->unexamined, plural(missed->unexamined));
	if (missed->lost_events)
		say("%" PRIu64 " forks, execs and exits were lost, so more may have gone untraced",
		    missed->lost_events);
	if (still_untraced)
		say("%u running process%s could not be traced, for the reasons above",
		    still_untraced, plural(still_untraced));
}

/* Sends the signal that ended the trace on to the command, unless the terminal has. */
static void forward_signal(const struct launcher *launcher)
{
	bool from_terminal;
	int number = session_take_signal(&from_terminal);

	if (number && !from_terminal && !launcher_ended(launcher, NULL))
		kill(launcher_pid(launcher), number);
}

/* Runs and closes the session. `run->selection` is NULL after a failure that has been said. */
static int follow(struct run *run, const struct run_settings *settings)
{
	struct session *session = run->session;
	struct missed missed = { 0 };
	unsigned int untraced = 0;
	struct error err;

	discovery_prepare(settings->options);
	session_catch_signals();
	session->observe = observe;
	session->expects_more = expects_more;
	session->context = run;
	session->end_when_empty = true;
	if (run->selection && !(run->discovery = discovery_start(session->tracer, run->selection,
								 run->launcher, &err)))
		say("%s", err.text);

	bool started = run->discovery;

	if (started)
		session_run(session, settings->duration_ns, settings->interval_ns);
	main_calls_end();
	if (run->launcher) {
		launcher_release(run->launcher);
		forward_signal(run->launcher);
	}
	if (started) {
		untraced = discovery_each_untraced(run->discovery, NULL, NULL);
		session->tracer_is_in_use =
			!discovery_stop(g_steal_pointer(&run->discovery), &missed);
	}

	int status = session_close(session);

	say_missed(&missed, untraced);
	run->traced_any |= !started || (run->launcher && (missed.with_runtime || untraced));
	return started ? status : EXIT_FAILURE;
}

int run_selection(struct session *session, const struct selection *selection,
		  const struct run_settings *settings)
{
	struct run run = { .session = session, .selection = selection };
	int status = follow(&run, settings);

	if (run.traced_any)
		return status;
	say("nothing was traced: no supported runtime was attached in %s",
	    selection->cgroup ? "the cgroup" : "the process or its descendants");
	return EXIT_FAILURE;
}

static void on_hold(pid_t pid, bool maybe_loading, void *context)
{
	struct run *run = context;

	discovery_hold(run->discovery, pid, maybe_loading);
}

static gboolean on_launcher(int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED,
			    gpointer launcher)
{
	launcher_step(launcher);
	return G_SOURCE_CONTINUE;
}

static int wait_for_command(struct launcher *launcher)
{
	struct pollfd news = { .fd = launcher_fd(launcher), .events = POLLIN };
	int status;

	for (launcher_step(launcher); !launcher_ended(launcher, &status); launcher_step(launcher)) {
		forward_signal(launcher);
		poll(&news, 1, SIGNAL_CHECK_MS);
	}
	return status;
}

static int status_for_failed_exec(int failure)
{
	if (failure == ENOENT)
		return EXIT_NOT_FOUND;
	return failure == EACCES || failure == ENOEXEC ? EXIT_NOT_EXECUTABLE : EXIT_FAILURE;
}

int run_command(struct session *session, char **command, const struct run_settings *settings)
{
	struct run run = { .session = session };
	struct error err;

	run.launcher = launcher_start(command, on_hold, &run, &err);
	if (!run.launcher) {
		int status = status_for_failed_exec(errno);

		say("%s", err.text);
		session_close(session);
		return status;
	}

	pid_t pid = launcher_pid(run.launcher);
	g_autoptr(GArray) pids = g_array_append_val(g_array_new(FALSE, FALSE, sizeof(pid_t)), pid);
	g_autoptr(GPtrArray) processes = selection_open_processes(pids, &err);
	struct selection selection = { .processes = processes, .children = true };
	guint watch = g_unix_fd_add(launcher_fd(run.launcher), G_IO_IN, on_launcher, run.launcher);

	if (processes)
		run.selection = &selection;
	else
		say("%s", err.text);

	int failed = follow(&run, settings);

	g_source_remove(watch);

	int status = wait_for_command(run.launcher);

	if (!run.traced_any)
		say("\"%s\" started no supported runtime while it was traced", command[0]);
	launcher_free(run.launcher);
	return status ? status : failed;
}
