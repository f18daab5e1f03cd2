/*
 * `gctrace serve`: ties a session to discovery, the HTTP server and the control socket, and passes
 * their threads' requests to the main loop. A process runs one.
 */
#ifndef GCTRACE_SERVE_SERVICE_H
#define GCTRACE_SERVE_SERVICE_H

#include "output/log/name.h"
#include "serve/http.h"
#include "session/discovery.h"

struct service_config {
	struct tracer_config tracer;
	struct selection selection;
	struct http_address address;
	const char *control_path; /* NULL for the usual one */
	struct log_settings log;  /* its format and pid also serve later logs */
	uint64_t interval_ns;
};

/* Until a signal ends it. Prints what goes wrong, and returns the exit status. */
int service_run(struct service_config *config);

#endif
