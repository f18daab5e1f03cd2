#include "inject/jvm_attach.h"

#include "base/file.h"
#include "base/printable.h"
#include "process/status.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define ANSWER_WITHIN_S 60
#define MAX_REPLY_BYTES 2048
#define LOOK_EVERY_MS 50

static const int endings[] = { SIGINT, SIGTERM, SIGHUP };

static bool is_same_file(const struct process *process, const char *name, const char *path)
{
	struct stat held, named;

	return fstatat(process_dirfd(process), name, &held, 0) == 0 && stat(path, &named) == 0 &&
	       held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

/* The auxiliary vector holds addresses that the kernel chose at random. */
static bool has_auxv(const struct process *process, int fd)
{
	size_t size = 0;
	g_autofree char *own = process_read_file(process, "auxv", &size);
	g_autofree char *other = g_malloc(size);

	return size && file_read(fd, 0, other, size) && !memcmp(own, other, size);
}

/*
 * jattach reads /proc/PID here, enters the JVM's mounts, and then works through /proc/N, with the
 * pid that the JVM has for itself. Neither may be another process.
 */
static bool check_proc(const struct process *process, pid_t own_pid, struct error *err)
{
	g_autofree char *outer = g_strdup_printf("/proc/%d", process_pid(process));
	g_autofree char *inner = g_strdup_printf("/proc/%d/auxv", own_pid);

	if (!is_same_file(process, ".", outer))
		return fail(err, "jattach needs the /proc of gctrace's own PID namespace; "
				 "mount it with `mount -t proc proc /proc`");

	scoped_fd auxv = is_same_file(process, "ns/mnt", "/proc/self/ns/mnt")
				 ? file_open_at(AT_FDCWD, inner)
				 : process_open_path(process, inner);

	return (auxv < 0 ? errno == ENOENT : has_auxv(process, auxv)) ||
	       fail(err,
		    "its /proc is not that of its PID namespace, so jattach would take another "
		    "process for it; restart it with -agentpath");
}

/* The pid that listens on a socket, 0 for one out of sight, or -1 with errno set. Sends nothing. */
static pid_t listener_of(int path_fd)
{
	scoped_fd client = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct ucred peer;
	socklen_t size = sizeof(peer);

	g_snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d", path_fd);
	if (client < 0 || connect(client, (struct sockaddr *)&address, sizeof(address)) < 0 ||
	    getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0)
		return -1;
	return peer.pid;
}

/* Containers that share a /tmp and have the same pid inside also share the socket's name. */
static bool check_socket(const struct process *process, int path_fd, const char *path,
			 struct error *err)
{
	struct stat file;

	if (fstat(path_fd, &file) < 0 || !S_ISSOCK(file.st_mode))
		return fail(err, "its %s is not an attach socket; remove that file", path);

	pid_t listener = listener_of(path_fd);

	if (listener < 0 && errno == ECONNREFUSED)
		return fail(err, "nothing listens on its attach socket %s; remove that file", path);
	if (listener < 0)
		return fail(err, "its attach socket %s takes no connection: %s", path,
			    g_strerror(errno));
	return listener == process_pid(process) ||
	       fail(err, "its attach socket %s belongs to another process; give each its own /tmp",
		    path);
}

bool jvm_attach_check(const struct process *process, bool signal_is_jvms, struct error *err)
{
	g_autofree char *jattach = g_find_program_in_path("jattach");
	struct process_status status;

	if (!jattach)
		return fail(err, "jattach is not installed; `apt install jattach` brings it");
	if (!process_status(process, &status, err) || !check_proc(process, status.own_pid, err))
		return false;
	if (status.stopped)
		return fail(err, "the process is stopped and could not answer; continue it first");

	g_autofree char *path = g_strdup_printf("/tmp/.java_pid%d", status.own_pid);
	scoped_fd socket_fd = process_locate(process, path, O_NOFOLLOW);

	if (socket_fd >= 0)
		return check_socket(process, socket_fd, path, err);
	if (errno != ENOENT)
		return fail(err, "cannot look for its attach socket %s: %s", path,
			    g_strerror(errno));
	if (!signal_is_jvms || !(status.caught_signals >> (SIGQUIT - 1) & 1))
		return fail(err,
			    "it has no attach socket %s and %s, so asking for one could kill it; "
			    "restart it with -agentpath",
			    path, signal_is_jvms ? "no handler for SIGQUIT" : "runs with -Xrs");
	return true;
}

/* The alarm outlasts the exec, and ends a jattach that waits on a JVM that hangs. */
static void limit_time(gpointer data G_GNUC_UNUSED)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGALRM, SIG_DFL);
	alarm(ANSWER_WITHIN_S);
}

static bool is_interrupted(void)
{
	sigset_t pending;

	sigpending(&pending);
	for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
		if (sigismember(&pending, endings[i]))
			return true;
	return false;
}

static bool wait_readable(int fd)
{
	struct pollfd news = { .fd = fd, .events = POLLIN };

	while (poll(&news, 1, LOOK_EVERY_MS) <= 0)
		if (is_interrupted())
			return false;
	return true;
}

/* As one line, without jattach's own remarks on its progress. */
static char *read_reply(int fd)
{
	char bytes[MAX_REPLY_BYTES];
	size_t size = 0;
	ssize_t got;

	while (wait_readable(fd) && (got = read(fd, bytes + size, sizeof(bytes) - size)) > 0)
		size += (size_t)got;

	g_autofree char *text = valid_text(bytes, size);
	g_autoptr(GRegex) remarks =
		g_regex_new("^(Connected to remote JVM|JVM response code = -?\\d+)$",
			    G_REGEX_MULTILINE, 0, NULL);
	char *reply = g_regex_replace_literal(remarks, text, -1, 0, "", 0, NULL);

	return g_strdelimit(g_strstrip(reply), "\n", ' ');
}

void jvm_attach_defer_signals(sigset_t *before)
{
	struct sigaction action;
	sigset_t deferred;

	sigemptyset(&deferred);
	for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
		if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&deferred, endings[i]);
	sigprocmask(SIG_BLOCK, &deferred, before);
}

char *jvm_attach_load(const struct process *process, const char *path, const char *options,
		      struct error *err)
{
	g_autofree char *pid = g_strdup_printf("%d", process_pid(process));
	const char *const argv[] = { "jattach", pid, "load", path, "true", options, NULL };
	/* JATTACH_PATH would send it to a socket other than the one that was checked. */
	const char *const environment[] = { NULL };
	g_autoptr(GError) error = NULL;
	int ends[2], status = 0;
	GPid child;

	if (!g_unix_open_pipe(ends, FD_CLOEXEC, &error)) {
		fail(err, "cannot run jattach: %s", error->message);
		return NULL;
	}

	scoped_fd reading = ends[0];
	scoped_fd writing = ends[1];

	if (!g_spawn_async_with_pipes_and_fds(NULL, argv, environment,
					      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
					      limit_time, NULL, -1, writing, writing, NULL, NULL, 0,
					      &child, NULL, NULL, NULL, &error)) {
		fail(err, "cannot run jattach: %s", error->message);
		return NULL;
	}
	file_close(&writing);

	g_autofree char *reply = read_reply(reading);

	file_close(&reading);
	if (is_interrupted())
		kill(child, SIGTERM);
	TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
	if (!WIFSIGNALED(status))
		return g_strdup(*reply ? reply : "it gave no reason");
	if (WTERMSIG(status) == SIGALRM)
		fail(err, "the JVM gave no answer in %d seconds, and may still act on the request",
		     ANSWER_WITHIN_S);
	else
		fail(err, "jattach was ended: %s", g_strsignal(WTERMSIG(status)));
	return NULL;
}
