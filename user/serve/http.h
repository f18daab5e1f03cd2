/* Serves /metrics from a thread of its own, so that no client can hold anything else up. */
#ifndef GCTRACE_SERVE_HTTP_H
#define GCTRACE_SERVE_HTTP_H

#include "base/error.h"
#include "serve/metrics.h"

#include <sys/socket.h>

struct http_address {
	struct sockaddr_storage socket;
	socklen_t size;
};

/* "HOST:PORT", "[V6]:PORT", ":PORT" for every interface, or "PORT" on loopback. */
bool http_parse_address(const char *text, struct http_address *out, struct error *err);

struct http;

/* Called in the server's thread for each request. NULL if there is nothing to be had. */
typedef struct scrape *(*scrape_fn)(void *context);

struct http *http_start(const struct http_address *address, scrape_fn scrape, void *context,
			struct error *err);
/* With the port that the kernel chose, if it was given as 0. */
const char *http_url(const struct http *http);
void http_stop(struct http *http);

#endif
