/*
 * What every tracing command shares: a tracer whose records pass through the join to the outputs,
 * and a main loop that ends on a signal, on time, or when the output has gone.
 */
#ifndef GCTRACE_CLI_SESSION_H
#define GCTRACE_CLI_SESSION_H

#include "output/join.h"
#include "trace/tracer.h"

struct session {
	struct tracer *tracer;
	struct join *join;
	bool end_when_empty; /* once the last target has gone */
	bool ended;
	int output_failure;	   /* an errno */
	int signal;		   /* the one that ended it, or 0 */
	bool signal_reached_group; /* it came from the terminal, which told any children too */
};

/* `config`'s sink is set here. Add outputs to `join` before adding targets. */
bool session_open(struct session *session, struct tracer_config *config, struct error *err);
/* Until `ended` is set. A time of 0 means no limit, or no summaries on the way. */
void session_run(struct session *session, uint64_t duration_ns, uint64_t interval_ns);
/* Prints the final summaries and detaches. Returns the exit status. */
int session_close(struct session *session);

/* Turns SIGINT, SIGTERM and SIGHUP into the end of session_run(), and ignores SIGPIPE. */
void session_catch_signals(void);

#endif
