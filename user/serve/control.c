#include "serve/control.h"

#include "base/file.h"
#include "base/thread.h"

#include <errno.h>
#include <glib-unix.h>
#include <json_tokener.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define REQUEST_TIMEOUT_S 5
#define ANSWER_TIMEOUT_S 30
#define MAX_ANSWER_BYTES (64 << 20)
#define MAX_CALLERS 16
#define ACCEPT_PAUSE_MS 100

struct control {
	struct sockaddr_un address;
	int fd;
	guint watch;
	answer_fn answer;
};

struct caller {
	int fd;
	answer_fn answer;
};

static gint caller_count;

/*
 * A root with no /run gets a socket in the abstract namespace, which needs no file. That namespace
 * is the network's, so the name tells one root from another.
 */
static bool takes_abstract_name(struct sockaddr_un *address)
{
	struct stat root;

	if (access("/run", F_OK) == 0 || stat("/", &root) < 0)
		return false;
	g_snprintf(address->sun_path + 1, sizeof(address->sun_path) - 1, "gctrace/control/%jx:%jx",
		   (uintmax_t)root.st_dev, (uintmax_t)root.st_ino);
	return true;
}

static bool is_abstract(const struct sockaddr_un *address)
{
	return !*address->sun_path;
}

static const char *name_of(const struct sockaddr_un *address)
{
	return address->sun_path + is_abstract(address);
}

static bool address_of(const char *path, struct sockaddr_un *address, struct error *err)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	if (!path && takes_abstract_name(address))
		return true;
	path = path ? path : CONTROL_PATH;
	/* An empty path would be an abstract socket, which has no permissions. */
	return (*path && g_strlcpy(address->sun_path, path, sizeof(address->sun_path)) <
				 sizeof(address->sun_path)) ||
	       fail(err, "the control socket's path must have 1 to %zu bytes",
		    sizeof(address->sun_path) - 1);
}

static void set_timeout(int fd, time_t seconds)
{
	struct timeval timeout = { .tv_sec = seconds };

	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
}

/* Until the other end has finished, or there is more than `limit`. False with errno set. */
static bool receive_all(int fd, size_t limit, GString *out)
{
	char block[4096];
	ssize_t count = 1;

	while (out->len <= limit &&
	       (count = TEMP_FAILURE_RETRY(read(fd, block, sizeof(block)))) > 0)
		g_string_append_len(out, block, count);
	return count >= 0;
}

static void send_all(int fd, const char *bytes, size_t size)
{
	for (ssize_t count = 0; size && count >= 0; bytes += count, size -= (size_t)count)
		count = TEMP_FAILURE_RETRY(send(fd, bytes, size, MSG_NOSIGNAL));
	shutdown(fd, SHUT_WR);
}

static gpointer serve_caller(gpointer data)
{
	g_autofree struct caller *caller = data;
	g_autoptr(GString) bytes = g_string_new(NULL);
	g_autoptr(GString) reply = g_string_new(NULL);
	struct error err = { "the request did not arrive in time" };
	struct control_request request;
	json_object *answer = NULL;

	set_timeout(caller->fd, REQUEST_TIMEOUT_S);
	if (receive_all(caller->fd, REQUEST_MAX_BYTES, bytes) &&
	    request_parse(bytes->str, bytes->len, &request, &err))
		answer = caller->answer(&request, &err);
	json_append(answer ? answer : JSON_OBJECT({ "error", json_text(err.text) }), reply);
	send_all(caller->fd, reply->str, reply->len);
	close(caller->fd);
	g_atomic_int_add(&caller_count, -1);
	return NULL;
}

/* The socket's mode says the same, but an administrator can change that, and it may have none. */
static bool is_allowed(int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
	       (peer.uid == 0 || peer.uid == geteuid());
}

static gboolean watch_for_callers(gpointer data);

static gboolean on_connection(int fd, GIOCondition condition G_GNUC_UNUSED, gpointer data)
{
	struct control *control = data;
	scoped_fd connection = accept4(fd, NULL, NULL, SOCK_CLOEXEC);

	/* The caller stays queued, and would keep the main loop spinning. */
	if (connection < 0 && (errno == EMFILE || errno == ENFILE)) {
		control->watch = g_timeout_add(ACCEPT_PAUSE_MS, watch_for_callers, control);
		return G_SOURCE_REMOVE;
	}
	if (connection >= 0 && is_allowed(connection) &&
	    g_atomic_int_get(&caller_count) < MAX_CALLERS) {
		struct caller caller = { g_steal_fd(&connection), control->answer };

		g_atomic_int_inc(&caller_count);
		g_thread_unref(thread_start("gctrace-ctl", serve_caller,
					    g_memdup2(&caller, sizeof(caller))));
	}
	return G_SOURCE_CONTINUE;
}

static gboolean watch_for_callers(gpointer data)
{
	struct control *control = data;

	control->watch = g_unix_fd_add(control->fd, G_IO_IN, on_connection, control);
	return G_SOURCE_REMOVE;
}

static int connect_to(const struct sockaddr_un *address)
{
	scoped_fd fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	set_timeout(fd, ANSWER_TIMEOUT_S);
	return connect(fd, (const struct sockaddr *)address, sizeof(*address)) == 0
		       ? g_steal_fd(&fd)
		       : -1;
}

/* Removes the socket that a killed gctrace left, and nothing else. */
static bool clear_the_way(const struct sockaddr_un *address, struct error *err)
{
	struct stat status;

	if (is_abstract(address) || lstat(address->sun_path, &status) != 0)
		return true;
	if (!S_ISSOCK(status.st_mode))
		return fail(err, "it is there already, and is not a socket");

	scoped_fd other = connect_to(address);

	if (other >= 0)
		return fail(err, "another gctrace serve is using it");
	return (errno == ECONNREFUSED && unlink(address->sun_path) == 0) ||
	       fail(err, "%s", g_strerror(errno));
}

static int listen_at(const struct sockaddr_un *address, struct error *err)
{
	scoped_fd fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (!clear_the_way(address, err))
		return -1;
	/* bind() gives the name the socket's own mode. */
	if (fchmod(fd, 0600) == 0 &&
	    bind(fd, (const struct sockaddr *)address, sizeof(*address)) == 0 &&
	    listen(fd, SOMAXCONN) == 0)
		return g_steal_fd(&fd);
	fail(err, "%s", g_strerror(errno));
	return -1;
}

struct control *control_listen(const char *path, answer_fn answer, struct error *err)
{
	g_autofree struct control *control = g_new(struct control, 1);
	struct error why;

	if (!address_of(path, &control->address, err))
		return NULL;
	if (!path)
		mkdir(CONTROL_FOLDER, 0700);
	control->fd = listen_at(&control->address, &why);
	if (control->fd < 0) {
		fail(err, "cannot make the control socket %s: %s; --control chooses another path",
		     name_of(&control->address), why.text);
		return NULL;
	}
	control->answer = answer;
	watch_for_callers(control);
	return g_steal_pointer(&control);
}

void control_close(struct control *control)
{
	g_source_remove(control->watch);
	if (!is_abstract(&control->address))
		unlink(control->address.sun_path);
	close(control->fd);
	g_free(control);
}

static json_object *exchange(int fd, const struct control_request *request, struct error *err)
{
	g_autoptr(GString) sent = g_string_new(NULL);
	g_autoptr(GString) received = g_string_new(NULL);

	request_format(request, sent);
	send_all(fd, sent->str, sent->len);

	bool late = !receive_all(fd, MAX_ANSWER_BYTES, received) && errno == EAGAIN;
	g_autoptr(json_object) answer = json_tokener_parse(received->str);
	const char *complaint = json_object_get_string(json_object_object_get(answer, "error"));

	if (late)
		fail(err, "gctrace serve gave no answer in %d s, and may yet do what was asked",
		     ANSWER_TIMEOUT_S);
	else if (!answer)
		fail(err, "gctrace serve hung up; it answers only root, and 16 callers at a time");
	else if (complaint)
		fail(err, "%s", complaint);
	else
		return g_steal_pointer(&answer);
	return NULL;
}

json_object *control_ask(const char *path, const struct control_request *request, struct error *err)
{
	struct sockaddr_un address;

	if (!address_of(path, &address, err))
		return NULL;

	scoped_fd fd = connect_to(&address);

	/* Anyone can take an abstract name. */
	if (fd >= 0 && is_abstract(&address) && !is_allowed(fd)) {
		fail(err, "the control socket %s is another user's", name_of(&address));
		return NULL;
	}
	if (fd >= 0)
		return exchange(fd, request, err);
	fail(err, "cannot reach gctrace serve at %s: %s; %s", name_of(&address), g_strerror(errno),
	     errno == EACCES ? "run as root, with sudo" : "start it, or give its --control path");
	return NULL;
}
