/*
 * What every tracing command shares: a tracer whose records pass through the join to the outputs,
 * and a main loop that ends on a signal, on time, or when the output has gone.
 */
#ifndef GCTRACE_SESSION_SESSION_H
#define GCTRACE_SESSION_SESSION_H

#include "output/join.h"
#include "output/log/log.h"
#include "session/late_names.h"
#include "trace/tracer.h"

struct session {
	struct tracer *tracer;
	struct join *join;
	struct log *log;      /* or NULL */
	GPtrArray *attached;  /* the `attach` record of each target */
	GHashTable *monitors; /* and its struct monitor, by its id */
	struct late_names *late_names;
	/* Optional. Sees each record before the outputs do. */
	void (*observe)(const struct record *record, void *context);
	/* Optional. Sees each summary that is diagnosed, also those that no output gets. */
	void (*observe_summary)(const struct record *summary, void *context);
	/* Optional. While it says yes, `end_when_empty` waits. */
	bool (*expects_more)(void *context);
	void *context;
	bool end_when_empty; /* once the last target has gone */
	bool ended;
	GSource *interval;     /* the alarm for the next summaries */
	GSource *look;	       /* and the one for the next look for findings */
	bool tracer_is_in_use; /* by a thread that hangs, so session_close() does not free it */
};

/* `config`'s sink is set here. Add outputs to `join` before adding targets. */
bool session_open(struct session *session, struct tracer_config *config, struct error *err);
/* Checks and starts the first log. */
bool session_start_log(struct session *session, const struct log_settings *settings,
		       struct error *err);
/* Each record goes to one of the two logs, of which either may be NULL. Returns the old one. */
struct log *session_switch_log(struct session *session, struct log *log);
/* Gives a summary from tracer_summarise() its findings, and tells of newly critical ones. */
void session_diagnose(struct session *session, struct record *summary);
/* Until `ended` is set. A time of 0 means no limit, or no summaries on the way. */
void session_run(struct session *session, uint64_t duration_ns, uint64_t interval_ns);
/* Prints the final summaries and detaches. Returns the exit status. */
int session_close(struct session *session);

/* Turns SIGINT, SIGTERM and SIGHUP into the end of session_run(), and ignores SIGPIPE. */
void session_catch_signals(void);
/* The signal that came since the last call, or 0. The terminal's went to any children too. */
int session_take_signal(bool *from_terminal);

#endif
