#include "session/run.h"

#include "inject/launcher.h"

#include <errno.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>

#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127
#define SIGNAL_CHECK_MS 250

struct run {
	struct session *session;
	struct launcher *launcher;
	bool found_any;
};

static bool on_hold(pid_t pid, void *context)
{
	struct run *run = context;
	struct tracer *tracer = run->session->tracer;
	g_autoptr(process_t) process = process_open(pid, NULL);
	g_autoptr(GPtrArray) found = instances_new();
	struct error err;

	if (!process || !tracer)
		return true;

	enum presence presence = instances_find(process, found, &err);

	if (presence == RUNTIME_UNUSABLE && !process_exited(process))
		say("pid %d: %s", pid, err.text);
	while (found->len) {
		g_autoptr(instance_t) instance = g_ptr_array_steal_index(found, 0);

		run->found_any = true;
		if (!tracer_has(tracer, pid, instance->runtime) &&
		    !tracer_add(tracer, g_steal_pointer(&instance), &err))
			say("pid %d: %s", pid, err.text);
	}
	return presence == RUNTIME_READY || presence == RUNTIME_UNUSABLE;
}

static gboolean on_launcher(int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED,
			    gpointer data)
{
	struct run *run = data;
	int status;

	launcher_step(run->launcher);
	if (launcher_ended(run->launcher, &status))
		run->session->end_when_empty = true;
	return G_SOURCE_CONTINUE;
}

static void forward_signal(const struct launcher *launcher)
{
	bool from_terminal;
	int number = session_take_signal(&from_terminal);

	if (number && !from_terminal && !launcher_ended(launcher, NULL))
		kill(launcher_pid(launcher), number);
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

int run_traced(struct session *session, char **command, uint64_t duration_ns, uint64_t interval_ns)
{
	struct run run = { .session = session };
	struct error err;

	run.launcher = launcher_start(command, on_hold, &run, &err);
	if (!run.launcher) {
		int failure = errno;

		say("%s", err.text);
		session_close(session);
		if (failure == ENOENT)
			return EXIT_NOT_FOUND;
		return failure == EACCES || failure == ENOEXEC ? EXIT_NOT_EXECUTABLE : EXIT_FAILURE;
	}
	session_catch_signals();

	guint watch = g_unix_fd_add(launcher_fd(run.launcher), G_IO_IN, on_launcher, &run);

	session_run(session, duration_ns, interval_ns);
	g_source_remove(watch);
	launcher_release(run.launcher);
	forward_signal(run.launcher);

	int failed = session_close(session);
	int status = wait_for_command(run.launcher);

	if (!run.found_any)
		say("\"%s\" started no supported runtime while it was traced", command[0]);
	launcher_free(run.launcher);
	return status ? status : failed;
}
