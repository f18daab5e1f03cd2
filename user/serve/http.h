/* The HTTP server. It has a thread of its own, and no client can hold up another. */
#ifndef GCTRACE_SERVE_HTTP_H
#define GCTRACE_SERVE_HTTP_H

#include "serve/address.h"
#include "serve/routes.h"

struct http;

struct http *http_start(const struct http_address *address, struct routes routes,
			struct error *err);
/* With the port that the kernel chose, if it was given as 0. */
const char *http_url(const struct http *http);
void http_stop(struct http *http);

#endif
