/*
 * When gctrace was told to stop, by a signal or by --duration. It must exit within two seconds of
 * that, so each step that waits for something outside has a deadline, counted from that moment.
 */
#ifndef GCTRACE_BASE_SHUTDOWN_H
#define GCTRACE_BASE_SHUTDOWN_H

#include <glib.h>
#include <stdbool.h>

/* Milliseconds after the request. The waits overlap: each has its own threads. */
enum shutdown_deadline {
	SHUTDOWN_DISCOVERY_MS = 200, /* for a process that is being examined */
	SHUTDOWN_TARGETS_MS = 700,   /* for the names in the final summaries */
	SHUTDOWN_EVENTS_MS = 1000,   /* a slow output skips events, to reach the summaries */
	SHUTDOWN_PROBES_MS = 1000,   /* for the kernel to remove the probes */
	SHUTDOWN_OUTPUTS_MS = 1300,
};

/* `at_us` is on g_get_monotonic_time()'s clock. The earliest stands. Safe in a signal handler. */
void shutdown_request(gint64 at_us);
bool shutdown_is_past(enum shutdown_deadline deadline);
/* Like g_cond_wait(), but returns often enough for the caller to notice a deadline. */
void shutdown_cond_wait(GCond *cond, GMutex *mutex);

#endif
