/* A running `gctrace serve`: the session, and the threads around it. A process has one. */
#ifndef GCTRACE_CLI_SERVE_SERVICE_H
#define GCTRACE_CLI_SERVE_SERVICE_H

#include "cli/serve/discovery.h"
#include "output/http.h"
#include "output/log_name.h"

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
