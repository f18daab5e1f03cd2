#include "serve/http.h"

#include "base/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <string.h>

#define LIBRARY "libmicrohttpd.so.12"
#define MAX_CONNECTIONS 128
#define IDLE_TIMEOUT_S 10
#define BLOCK_BYTES 32768

/* Loaded on demand: it brings GnuTLS, which would cost every other command megabytes of RSS. */
#define FUNCTIONS(X)                                                                               \
	X(start_daemon)                                                                            \
	X(stop_daemon)                                                                             \
	X(create_response_from_buffer)                                                             \
	X(create_response_from_callback)                                                           \
	X(add_response_header) X(queue_response) X(destroy_response)
#define DECLARE(name) __typeof__(MHD_##name) *(name);
#define LOOK_UP(name) &&(mhd.name = dlsym(library, "MHD_" #name))

static struct {
	FUNCTIONS(DECLARE)
} mhd;

struct http {
	struct MHD_Daemon *daemon;
	scrape_fn scrape;
	void *context;
	char *url;
};

static bool load_library(struct error *err)
{
	void *library = dlopen(LIBRARY, RTLD_NOW);

	return (library FUNCTIONS(LOOK_UP)) ||
	       fail(err, "%s; install the package libmicrohttpd12", dlerror());
}

bool http_parse_address(const char *text, struct http_address *out, struct error *err)
{
	g_autofree char *copy = g_strstrip(g_strdup(text));
	char *colon = strrchr(copy, ':'), *host = colon ? copy : "127.0.0.1";
	const char *port = colon ? colon + 1 : copy;
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_PASSIVE }, *found;

	if (colon)
		*colon = '\0';
	if (colon && *host == '[' && colon[-1] == ']') {
		colon[-1] = '\0';
		host++;
	}
	if (strchr(host, '/') || !g_ascii_string_to_unsigned(port, 10, 0, UINT16_MAX, NULL, NULL))
		return fail(err, "\"%s\" is not ADDR:PORT, such as 127.0.0.1:9747", text);

	int failure = getaddrinfo(*host ? host : NULL, port, &hints, &found);

	if (failure)
		return fail(err, "\"%s\" is not an address: %s", host, gai_strerror(failure));
	out->size = found->ai_addrlen;
	memcpy(&out->socket, found->ai_addr, found->ai_addrlen);
	freeaddrinfo(found);
	return true;
}

static char *address_text(const struct http_address *address)
{
	char host[NI_MAXHOST] = "?", port[NI_MAXSERV] = "?";

	getnameinfo((const struct sockaddr *)&address->socket, address->size, host, sizeof(host),
		    port, sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV);
	return g_strdup_printf(strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}

/* A body is made as the client takes it, so a slow one holds the numbers and not their text. */
struct body {
	struct scrape *scrape;
	GString *unsent;
};

static ssize_t body_read(void *data, uint64_t position G_GNUC_UNUSED, char *out, size_t room)
{
	struct body *body = data;

	while (body->unsent->len < room && scrape_next(body->scrape, body->unsent))
		continue;

	size_t size = MIN(room, body->unsent->len);

	memcpy(out, body->unsent->str, size);
	g_string_erase(body->unsent, 0, (gssize)size);
	return size ? (ssize_t)size : MHD_CONTENT_READER_END_OF_STREAM;
}

static void body_free(void *data)
{
	struct body *body = data;

	scrape_free(body->scrape);
	g_string_free(body->unsent, TRUE);
	g_free(body);
}

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned int status,
			       struct MHD_Response *response)
{
	if (!response)
		return MHD_NO;
	mhd.add_response_header(response, "Content-Type",
				"text/plain; version=0.0.4; charset=utf-8");
	if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
		mhd.add_response_header(response, "Allow", "GET, HEAD");

	enum MHD_Result result = mhd.queue_response(connection, status, response);

	mhd.destroy_response(response);
	return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned int status, char *text)
{
	return respond(connection, status,
		       mhd.create_response_from_buffer(strlen(text), text, MHD_RESPMEM_PERSISTENT));
}

static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *url,
				  const char *method, const char *version G_GNUC_UNUSED,
				  const char *upload G_GNUC_UNUSED,
				  size_t *upload_size G_GNUC_UNUSED, void **state G_GNUC_UNUSED)
{
	const struct http *http = data;

	if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
		return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "use GET\n");
	if (strcmp(url, "/metrics") != 0)
		return refuse(connection, MHD_HTTP_NOT_FOUND, "gctrace serves only /metrics\n");

	struct body body = { .scrape = http->scrape(http->context) };

	if (!body.scrape)
		return refuse(connection, MHD_HTTP_SERVICE_UNAVAILABLE, "gctrace is stopping\n");
	body.unsent = g_string_new(NULL);
	return respond(connection, MHD_HTTP_OK,
		       mhd.create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, body_read,
							 g_memdup2(&body, sizeof(body)),
							 body_free));
}

/* Not left to the library, which would not say why it failed. Updates the address's port. */
static int listen_on(struct http_address *address, struct error *err)
{
	struct sockaddr *name = (struct sockaddr *)&address->socket;
	scoped_fd fd = socket(name->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	g_autofree char *text = address_text(address);
	const int on = 1;

	if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) == 0 &&
	    bind(fd, name, address->size) == 0 && listen(fd, SOMAXCONN) == 0 &&
	    getsockname(fd, name, &address->size) == 0)
		return g_steal_fd(&fd);
	fail(err, "cannot listen on %s: %s; --listen chooses another address", text,
	     g_strerror(errno));
	return -1;
}

struct http *http_start(const struct http_address *address, scrape_fn scrape, void *context,
			struct error *err)
{
	struct http_address bound = *address;
	int fd = load_library(err) ? listen_on(&bound, err) : -1;

	if (fd < 0)
		return NULL;

	g_autofree struct http *http = g_new(struct http, 1);
	g_autofree char *text = address_text(&bound);

	*http = (struct http){ .scrape = scrape, .context = context };
	http->daemon = mhd.start_daemon(
		MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, on_request, http,
		MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
		MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S, MHD_OPTION_END);
	if (!http->daemon) {
		fail(err, "cannot start the HTTP server: %s", g_strerror(errno));
		return NULL;
	}
	http->url = g_strdup_printf("http://%s/metrics", text);
	return g_steal_pointer(&http);
}

const char *http_url(const struct http *http)
{
	return http->url;
}

void http_stop(struct http *http)
{
	mhd.stop_daemon(http->daemon);
	g_free(http->url);
	g_free(http);
}
