#include "inject/spawn.h"

#include "base/file.h"
#include "inject/identity.h"
#include "inject/ptrace_stop.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

/* What a child that got no further sends back. */
struct failure {
	enum {
		FAILED_SILENTLY,
		FAILED_IDENTITY,
		FAILED_EXEC
	} step;
	int cause;
};

/* As gctrace was started. Before Linux 5.11, libbpf lifts it to make room for the maps. */
static struct rlimit locked_memory;

__attribute__((constructor)) static void note_limit(void)
{
	getrlimit(RLIMIT_MEMLOCK, &locked_memory);
}

static _Noreturn void run_child(char *const argv[], const struct identity *identity,
				const struct signal_state *signals, int channel)
{
	struct failure failure = { .step = FAILED_IDENTITY };
	char seized;

	if (TEMP_FAILURE_RETRY(read(channel, &seized, 1)) != 1)
		_exit(1);
	setrlimit(RLIMIT_MEMLOCK, &locked_memory);
	if (identity_assume(identity)) {
		sigaction(SIGCHLD, &signals->on_child, NULL);
		sigprocmask(SIG_SETMASK, &signals->mask, NULL);
		execvpe(argv[0], argv, identity->environment);
		failure.step = FAILED_EXEC;
	}
	failure.cause = errno;
	send(channel, &failure, sizeof(failure), MSG_NOSIGNAL);
	_exit(1);
}

/* False if the child ends first. Blocking on the channel would hang once a signal stopped it. */
static bool wait_for_exec(pid_t pid)
{
	siginfo_t next;
	int status;

	while (TEMP_FAILURE_RETRY(waitid(P_PID, pid, &next, WEXITED | WSTOPPED | WNOWAIT)) == 0) {
		if (next.si_code == CLD_TRAPPED && next.si_status >> 8 == PTRACE_EVENT_EXEC)
			return true;
		if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0 || !WIFSTOPPED(status))
			break;
		stop_resume(pid, status, false);
	}
	return false;
}

static bool exists_in_path(const char *name)
{
	g_auto(GStrv) directories = g_strsplit(g_getenv("PATH") ?: "/bin:/usr/bin", ":", -1);

	for (char **directory = directories; *directory; directory++) {
		g_autofree char *path = g_build_filename(*directory, name, NULL);

		if (access(path, F_OK) == 0)
			return true;
	}
	return false;
}

/* Returns the exec's error, or 0. */
static int explain(const char *command, int channel, struct error *err)
{
	struct failure failure = { .step = FAILED_SILENTLY };
	bool searched = !strchr(command, '/');

	recv(channel, &failure, sizeof(failure), MSG_DONTWAIT);
	if (failure.step == FAILED_SILENTLY) {
		fail(err, "%s: killed before it could start", command);
		return 0;
	}
	if (failure.step == FAILED_IDENTITY) {
		fail(err,
		     "%s: cannot run it as the user who called sudo: %s; "
		     "unset SUDO_UID to run it as root",
		     command, g_strerror(failure.cause));
		return 0;
	}
	/* One directory in root's PATH that is closed to the user is enough to give EACCES. */
	if (searched && failure.cause == EACCES && !exists_in_path(command))
		failure.cause = ENOENT;
	if (searched && failure.cause == ENOENT)
		fail(err,
		     "%s: command not found; give its full path, as sudo may have changed PATH",
		     command);
	else
		fail(err, "%s: cannot execute it: %s; check its path and permissions", command,
		     g_strerror(failure.cause));
	return failure.cause;
}

static bool seize(const char *command, pid_t pid, int channel, struct error *err)
{
	if (ptrace(PTRACE_SEIZE, pid, NULL, (long)TRACE_OPTIONS) == 0) {
		send(channel, "", 1, MSG_NOSIGNAL);
		return true;
	}
	fail(err, "%s: cannot hold it with ptrace: %s; start it yourself and use -p", command,
	     g_strerror(errno));
	kill(pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
	return false;
}

static pid_t spawn_as(char *const argv[], const struct identity *identity,
		      const struct signal_state *signals, int *exec_error, struct error *err)
{
	int ends[2] = { -1, -1 };
	bool connected = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0;
	scoped_fd ours = ends[0];
	scoped_fd theirs = ends[1];
	pid_t pid = connected ? fork() : -1;

	if (pid < 0) {
		fail(err, "%s: cannot start a process: %s", argv[0], g_strerror(errno));
		return -1;
	}
	if (pid == 0) {
		/* So that it reads an end of file if gctrace dies now. */
		file_close(&ours);
		run_child(argv, identity, signals, theirs);
	}
	if (!seize(argv[0], pid, ours, err))
		return -1;
	if (wait_for_exec(pid))
		return pid;
	*exec_error = explain(argv[0], ours, err);
	return -1;
}

pid_t spawn_seized(char *const argv[], const struct signal_state *signals, struct error *err)
{
	struct identity *identity = identity_for_command(err);
	int exec_error = 0;
	pid_t pid = identity ? spawn_as(argv, identity, signals, &exec_error, err) : -1;

	identity_free(identity);
	errno = exec_error;
	return pid;
}
