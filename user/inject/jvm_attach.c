/*
 * A JVM listens on /tmp/.java_pidN, where N is its pid in its own namespace. It makes that socket
 * when it gets SIGQUIT and finds a file .attach_pidN of its own user; with no such file it prints
 * its threads. It answers only its own user and group, one request to a connection. A request is
 * five strings that end in NUL: the protocol's version, a command and three arguments. The reply
 * is a line with a status, and then text.
 */
#include "inject/jvm_attach.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/printable.h"
#include "base/privileges.h"
#include "inject/as_user.h"
#include "inject/placed_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#define SOCKET_WITHIN_S 20
#define ANSWER_WITHIN_S 60
#define MAX_REPLY_BYTES 2048
#define LOOK_EVERY_MS 10

static const int endings[] = { SIGINT, SIGTERM, SIGHUP };

typedef struct attachment {
	const struct process *process;
	struct process_status status;
	char path[32];	/* of the socket, as the JVM sees it */
	int path_fd;	/* O_PATH, or -1 while there is no socket */
	int connection; /* or -1 */
} attachment_t;

static void attachment_clear(struct attachment *attachment)
{
	file_close(&attachment->path_fd);
	file_close(&attachment->connection);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(attachment_t, attachment_clear)

static bool connect_by_path_fd(void *data)
{
	const struct attachment *attachment = data;
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	g_snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d",
		   attachment->path_fd);
	return connect(attachment->connection, (struct sockaddr *)&address, sizeof(address)) == 0;
}

/* Connects if there is a socket, and sends nothing. It is no failure if there is none. */
static bool try_socket(struct attachment *attachment, struct error *err)
{
	const char *path = attachment->path;
	struct stat file;
	struct ucred peer;
	socklen_t size = sizeof(peer);

	attachment->path_fd = process_locate(attachment->process, path, O_NOFOLLOW);
	if (attachment->path_fd < 0)
		return errno == ENOENT || fail(err, "cannot look for its attach socket %s: %s",
					       path, g_strerror(errno));
	if (fstat(attachment->path_fd, &file) < 0 || !S_ISSOCK(file.st_mode))
		return fail(err, "its %s is not an attach socket; remove that file", path);

	attachment->connection = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (attachment->connection < 0 ||
	    !as_user(&attachment->status, connect_by_path_fd, attachment) ||
	    getsockopt(attachment->connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0) {
		if (errno == ECONNREFUSED)
			return fail(err,
				    "nothing listens on its attach socket %s; remove that file",
				    path);
		if (errno != EACCES)
			return fail(err, "cannot connect to its attach socket %s as its user: %s",
				    path, g_strerror(errno));
		peer.pid = 0; /* another user's */
	}
	/* Containers that share a /tmp and have the same pid inside also share the socket's name.
	 */
	return peer.pid == process_pid(attachment->process) ||
	       fail(err, "its attach socket %s belongs to another process; give each its own /tmp",
		    path);
}

/* Asked first, so that the JVM is left alone unless every step can be taken. */
static bool may_act_as(const struct process_status *owner, struct error *err)
{
	uint64_t needed = owner->uid == geteuid() ? 0 : CAPABILITY(SETUID) | CAPABILITY(KILL);

	if (owner->gid != getegid() || getgroups(0, NULL) != 0)
		needed |= CAPABILITY(SETGID);
	return !privileges_lacking(needed) || privileges_fail(err, "act as its user", needed);
}

/* True if it has connected, or if the JVM can safely be asked for a socket. */
static bool begin(struct attachment *attachment, const struct process *process, bool signal_is_jvms,
		  struct error *err)
{
	const struct process_status *status = &attachment->status;

	*attachment = (struct attachment){ .process = process, .path_fd = -1, .connection = -1 };
	if (!process_status(process, &attachment->status, err) || !may_act_as(status, err))
		return false;
	if (status->stopped)
		return fail(err, "the process is stopped and could not answer; continue it first");
	g_snprintf(attachment->path, sizeof(attachment->path), "/tmp/.java_pid%d", status->own_pid);
	if (!try_socket(attachment, err))
		return false;
	if (attachment->connection >= 0 ||
	    (signal_is_jvms && status->caught_signals >> (SIGQUIT - 1) & 1))
		return true;
	return fail(err,
		    "it has no attach socket %s and %s, so asking for one could kill it; "
		    "restart it with -agentpath",
		    attachment->path, signal_is_jvms ? "no handler for SIGQUIT" : "runs with -Xrs");
}

bool jvm_attach_check(const struct process *process, bool signal_is_jvms, struct error *err)
{
	g_auto(attachment_t) attachment;

	return begin(&attachment, process, signal_is_jvms, err);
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

/* Waits a moment, or until `fd` is readable. False if there is no use in waiting for more. */
static bool wait_a_moment(const struct attachment *attachment, int fd, struct error *err)
{
	sigset_t pending;

	if (poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, LOOK_EVERY_MS) > 0)
		return true;
	sigpending(&pending);
	for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
		if (sigismember(&pending, endings[i]))
			return fail(err, "interrupted; the JVM may still act on the request");
	return !process_exited(attachment->process) || fail(err, "the process has exited");
}

/* As when another tool is attaching at this moment, or was killed while it did. */
static bool is_its_users(const struct attachment *attachment, const char *name)
{
	g_autofree char *path = g_build_filename("/tmp", name, NULL);
	scoped_fd fd = process_locate(attachment->process, path, O_NOFOLLOW);
	struct stat file;

	return fd >= 0 && fstat(fd, &file) == 0 && S_ISREG(file.st_mode) &&
	       file.st_uid == attachment->status.uid;
}

static bool ask_for_socket(struct attachment *attachment, struct error *err)
{
	uint64_t deadline_ns = monotonic_ns() + SOCKET_WITHIN_S * NS_PER_S;
	g_autofree char *name = g_strdup_printf(".attach_pid%d", attachment->status.own_pid);
	g_autoptr(placed_file_t) sign = placed_file_empty(attachment->process, "/tmp", name);
	int cause = errno;

	if (!sign && !(cause == EEXIST && is_its_users(attachment, name)))
		return fail(err,
			    "cannot make /tmp/%s as its user, to ask for an attach socket: %s; %s",
			    name, g_strerror(cause),
			    cause == EEXIST ? "remove that file" : "restart it with -agentpath");
	if (syscall(SYS_pidfd_send_signal, process_pidfd(attachment->process), SIGQUIT, NULL, 0) <
	    0)
		return fail(err, "cannot signal it, to ask for an attach socket: %s",
			    g_strerror(errno));
	while (attachment->connection < 0) {
		if (monotonic_ns() > deadline_ns)
			return fail(err,
				    "it made no attach socket %s in %d seconds; try again, or "
				    "restart it if that file has been removed",
				    attachment->path, SOCKET_WITHIN_S);
		if (!wait_a_moment(attachment, -1, err) || !try_socket(attachment, err))
			return false;
	}
	return true;
}

/* It is far smaller than a socket's buffer. "true" says that the path is absolute. */
static bool send_load(int connection, const char *path, const char *options, struct error *err)
{
	const char *const words[] = { "1", "load", path, "true", options };
	g_autoptr(GString) request = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		g_string_append_len(request, words[i], (gssize)strlen(words[i]) + 1);
	return send(connection, request->str, request->len, MSG_NOSIGNAL) ==
		       (ssize_t)request->len ||
	       fail(err, "cannot write to its attach socket: %s", g_strerror(errno));
}

/* As one line, without the status unless that is all. */
static char *reply_text(const char *bytes, size_t size)
{
	g_autofree char *text = g_strstrip(valid_text(bytes, size));
	char *rest = strchr(text, '\n');

	if (rest)
		return g_strdup(g_strdelimit(g_strstrip(rest), "\n", ' '));
	return *text ? g_strconcat("its status was ", text, NULL) : g_strdup("it gave no reason");
}

static char *read_reply(const struct attachment *attachment, struct error *err)
{
	uint64_t deadline_ns = monotonic_ns() + ANSWER_WITHIN_S * NS_PER_S;
	char bytes[MAX_REPLY_BYTES];
	size_t size = 0;

	while (wait_a_moment(attachment, attachment->connection, err)) {
		ssize_t got = read(attachment->connection, bytes + size, sizeof(bytes) - size);

		if (got > 0)
			size += (size_t)got;
		else if (got == 0 || errno != EAGAIN)
			return reply_text(bytes, size);
		if (monotonic_ns() > deadline_ns) {
			fail(err,
			     "the JVM gave no answer in %d seconds, and may still act on the request",
			     ANSWER_WITHIN_S);
			break;
		}
	}
	return NULL;
}

char *jvm_attach_load(const struct process *process, bool signal_is_jvms, const char *path,
		      const char *options, struct error *err)
{
	g_auto(attachment_t) attachment;

	if (!begin(&attachment, process, signal_is_jvms, err) ||
	    (attachment.connection < 0 && !ask_for_socket(&attachment, err)) ||
	    !send_load(attachment.connection, path, options, err))
		return NULL;
	return read_reply(&attachment, err);
}
