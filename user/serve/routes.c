#include "serve/routes.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/http.h>
#include <string.h>

#define CHUNK_BYTES 32768

/* A body is made as the client takes it, so a slow one holds the numbers and not their text. */
struct reply {
	struct evhttp_request *request;
	struct scrape *scrape;
};

static void reply_free(struct reply *reply)
{
	scrape_free(reply->scrape);
	g_free(reply);
}

static void on_hang_up(struct evhttp_connection *connection G_GNUC_UNUSED, void *data)
{
	struct reply *reply = data;

	/* libevent leaves an unfinished request to us, unless it is the server that is ending. */
	if (!evhttp_request_get_connection(reply->request))
		evhttp_request_free(reply->request);
	reply_free(reply);
}

static void send_next_chunk(struct evhttp_connection *connection, void *data)
{
	struct reply *reply = data;
	g_autoptr(GString) text = g_string_new(NULL);

	while (text->len < CHUNK_BYTES && scrape_next(reply->scrape, text))
		continue;
	if (!text->len) {
		evhttp_connection_set_closecb(connection, NULL, NULL);
		evhttp_send_reply_end(reply->request);
		reply_free(reply);
		return;
	}

	struct evbuffer *chunk = evhttp_request_get_output_buffer(reply->request);

	evbuffer_add(chunk, text->str, text->len);
	evhttp_send_reply_chunk_with_cb(reply->request, chunk, send_next_chunk, reply);
}

static void send_metrics(struct evhttp_request *request, struct scrape *scrape)
{
	struct evhttp_connection *connection = evhttp_request_get_connection(request);
	struct reply *reply = g_new(struct reply, 1);

	*reply = (struct reply){ request, scrape };
	/* A client that is reading has nothing more to say, and is not idle for that. */
	bufferevent_set_timeouts(evhttp_connection_get_bufferevent(connection), NULL,
				 &(struct timeval){ .tv_sec = HTTP_IDLE_TIMEOUT_S });
	evhttp_connection_set_closecb(connection, on_hang_up, reply);
	evhttp_send_reply_start(request, HTTP_OK, "OK");
	send_next_chunk(connection, reply);
}

static void send_text(struct evhttp_request *request, int status, const char *text)
{
	if (evhttp_request_get_command(request) != EVHTTP_REQ_HEAD)
		evbuffer_add(evhttp_request_get_output_buffer(request), text, strlen(text));
	evhttp_send_reply(request, status, NULL, NULL);
}

void routes_answer(struct evhttp_request *request, void *data)
{
	const struct routes *routes = data;
	struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
	enum evhttp_cmd_type method = evhttp_request_get_command(request);
	const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
	struct scrape *scrape = NULL;

	/* One request for each connection, as an HTTP/1.0 body of unknown length needs anyway. */
	evhttp_remove_header(evhttp_request_get_input_headers(request), "Connection");
	evhttp_add_header(headers, "Connection", "close");
	evhttp_add_header(headers, "Content-Type", "text/plain; version=0.0.4; charset=utf-8");
	if (method != EVHTTP_REQ_GET && method != EVHTTP_REQ_HEAD) {
		evhttp_add_header(headers, "Allow", "GET, HEAD");
		send_text(request, HTTP_BADMETHOD, "use GET\n");
	} else if (g_strcmp0(path, "/metrics") != 0) {
		send_text(request, HTTP_NOTFOUND, "gctrace serves only /metrics\n");
	} else if (method == EVHTTP_REQ_HEAD) {
		send_text(request, HTTP_OK, "");
	} else if ((scrape = routes->scrape())) {
		send_metrics(request, scrape);
	} else {
		send_text(request, HTTP_SERVUNAVAIL, "gctrace is stopping\n");
	}
}
