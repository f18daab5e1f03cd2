/*
 * Has the main loop call a function at a given time, or as soon as it can. GLib's own timeouts
 * count milliseconds in 32 bits, and drift.
 */
#ifndef GCTRACE_BASE_ALARM_H
#define GCTRACE_BASE_ALARM_H

#include <glib.h>
#include <stdbool.h>

/* It is not set yet, and is unset again each time it rings. Any thread may set it. */
GSource *alarm_new(GSourceFunc call, void *data);
/* `at_us` is on g_get_monotonic_time()'s clock. */
void alarm_set(GSource *alarm, gint64 at_us);
void alarm_ring(GSource *alarm);
bool alarm_is_set(GSource *alarm);
void alarm_free(GSource *alarm);

#endif
