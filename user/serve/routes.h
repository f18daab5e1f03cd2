/* What the HTTP server answers: the metrics at /metrics, and an error to all else. */
#ifndef GCTRACE_SERVE_ROUTES_H
#define GCTRACE_SERVE_ROUTES_H

#include "serve/metrics.h"

#define HTTP_IDLE_TIMEOUT_S 10

struct evhttp_request;

struct routes {
	/* Called in the server's thread, and may wait. NULL if gctrace is stopping. */
	struct scrape *(*scrape)(void);
};

/* libevent's callback for a request. `data` is a struct routes. */
void routes_answer(struct evhttp_request *request, void *data);

#endif
