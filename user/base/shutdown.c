#include "base/shutdown.h"

#include <stdatomic.h>

#define LOOK_EVERY_US (20 * G_TIME_SPAN_MILLISECOND)

static _Atomic gint64 requested_at_us = G_MAXINT64;

void shutdown_request(gint64 at_us)
{
	gint64 standing_us = requested_at_us;

	while (at_us < standing_us &&
	       !atomic_compare_exchange_weak(&requested_at_us, &standing_us, at_us))
		continue;
}

bool shutdown_is_past(enum shutdown_deadline deadline)
{
	return g_get_monotonic_time() - deadline * G_TIME_SPAN_MILLISECOND > requested_at_us;
}

void shutdown_cond_wait(GCond *cond, GMutex *mutex)
{
	g_cond_wait_until(cond, mutex, g_get_monotonic_time() + LOOK_EVERY_US);
}
