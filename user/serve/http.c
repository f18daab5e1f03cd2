#include "serve/http.h"

#include "base/file.h"
#include "base/thread.h"

#include <errno.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <sys/eventfd.h>

/* Past this, those that have been idle longest are closed, so a new client never waits for room. */
#define MAX_CONNECTIONS 128
/* One that has only just connected or spoken is never closed for that. */
#define IDLE_AFTER_US 250000
#define MAX_REQUEST_BYTES 16384
#define MAKE_ROOM_EVERY_US 50000

/* Static, as a process has one server and libevent gives its error callback no context of ours. */
static struct http {
	struct routes routes;
	char *url;
	int stop_fd;
	GThread *thread;

	/* The thread's. */
	struct event_base *base;
	struct evhttp *server;
	struct evconnlistener *listener;
	struct event *stop;
	struct event *make_room;
} the_server;

struct client {
	int fd;
	gint64 idle_us;
};

static gint64 microseconds(struct timeval time)
{
	return time.tv_sec * G_USEC_PER_SEC + time.tv_usec;
}

/* Only a connection waits for a descriptor with a timeout, which restarts with each byte. */
static int note_client(const struct event_base *base G_GNUC_UNUSED, const struct event *event,
		       void *clients)
{
	struct client client = { .fd = event_get_fd(event) };
	struct timeval timeout_at;

	if (client.fd < 0 || !event_pending(event, EV_TIMEOUT, &timeout_at))
		return 0;
	client.idle_us = HTTP_IDLE_TIMEOUT_S * G_TIME_SPAN_SECOND -
			 (microseconds(timeout_at) - g_get_real_time());
	g_array_append_val(clients, client);
	return 0;
}

static int least_idle_first(gconstpointer first, gconstpointer second)
{
	const struct client *a = first, *b = second;

	return (a->idle_us > b->idle_us) - (a->idle_us < b->idle_us);
}

/* libevent then sees an end of file, and frees them. False if there was room already. */
static bool close_longest_idle(const struct http *http, bool out_of_descriptors)
{
	g_autoptr(GArray) clients = g_array_new(FALSE, FALSE, sizeof(struct client));

	event_base_foreach_event(http->base, note_client, clients);
	g_array_sort(clients, least_idle_first);

	guint kept = out_of_descriptors ? clients->len / 2 : MAX_CONNECTIONS;

	for (guint i = kept; i < clients->len; i++)
		if (g_array_index(clients, struct client, i).idle_us > IDLE_AFTER_US)
			shutdown(g_array_index(clients, struct client, i).fd, SHUT_RDWR);
	return clients->len > kept;
}

static void make_room_soon(const struct http *http)
{
	if (!evtimer_pending(http->make_room, NULL))
		evtimer_add(http->make_room, &(struct timeval){ .tv_usec = MAKE_ROOM_EVERY_US });
}

static void on_make_room(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
	const struct http *http = data;

	if (close_longest_idle(http, false))
		make_room_soon(http);
	evconnlistener_enable(http->listener);
}

static struct bufferevent *on_connection(struct event_base *base, void *http)
{
	struct bufferevent *buffers = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);

	bufferevent_setwatermark(buffers, EV_READ, 0, 2 * (size_t)MAX_REQUEST_BYTES);
	make_room_soon(http);
	return buffers;
}

static void on_accept_failure(struct evconnlistener *listener, void *unused G_GNUC_UNUSED)
{
	evconnlistener_disable(listener);
	close_longest_idle(&the_server, true);
	make_room_soon(&the_server);
}

static void on_stop(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *base)
{
	event_base_loopbreak(base);
}

/* Its warnings are about clients, and would go to stderr past the queue. */
static void ignore_warning(int severity G_GNUC_UNUSED, const char *message G_GNUC_UNUSED)
{
}

static gpointer serve(gpointer base)
{
	event_base_dispatch(base);
	return NULL;
}

static void configure(struct http *http)
{
	evhttp_set_allowed_methods(http->server, UINT16_MAX);
	evhttp_set_timeout(http->server, HTTP_IDLE_TIMEOUT_S);
	evhttp_set_max_headers_size(http->server, MAX_REQUEST_BYTES);
	evhttp_set_max_body_size(http->server, MAX_REQUEST_BYTES);
	evhttp_set_bevcb(http->server, on_connection, http);
	evhttp_set_gencb(http->server, routes_answer, &http->routes);
	evconnlistener_set_error_cb(http->listener, on_accept_failure);
	evhttp_bind_listener(http->server, http->listener);
	http->make_room = evtimer_new(http->base, on_make_room, http);
	http->stop = event_new(http->base, http->stop_fd, EV_READ, on_stop, http->base);
	event_add(http->stop, NULL);
}

struct http *http_start(const struct http_address *address, struct routes routes, struct error *err)
{
	struct http *http = &the_server;
	struct http_address bound = *address;
	scoped_fd fd = http_listen(&bound, err);

	if (fd < 0)
		return NULL;
	event_set_log_callback(ignore_warning);
	*http = (struct http){ .routes = routes };
	http->stop_fd = eventfd(0, EFD_CLOEXEC);
	/* libevent ends the process if it cannot make its own three descriptors. */
	if (http->stop_fd < 0 || !file_descriptors_are_free(3)) {
		fail(err, "cannot start the HTTP server: %s", g_strerror(EMFILE));
		return NULL;
	}
	http->base = event_base_new();
	http->server = evhttp_new(http->base);
	http->listener = evconnlistener_new(http->base, NULL, NULL,
					    LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0,
					    g_steal_fd(&fd));
	configure(http);

	g_autofree char *text = http_address_text(&bound);

	http->url = g_strdup_printf("http://%s/metrics", text);
	http->thread = thread_start("gctrace-http", serve, http->base);
	return http;
}

const char *http_url(const struct http *http)
{
	return http->url;
}

void http_stop(struct http *http)
{
	eventfd_write(http->stop_fd, 1);
	g_thread_join(http->thread);
	event_free(http->stop);
	event_free(http->make_room);
	evhttp_free(http->server);
	event_base_free(http->base);
	file_close(&http->stop_fd);
	g_free(http->url);
}
