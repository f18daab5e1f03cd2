#include "model/live_set.h"

#include <stdlib.h>

static int time_order(const void *first, const void *second)
{
	const struct live_sample *a = first, *b = second;

	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

void live_set_store(struct record *summary, const struct live_history *history, uint64_t lead_ns)
{
	struct live_sample samples[LIVE_RINGS * LIVE_RING_POINTS];

	for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
		samples[i] = history->rings[i / LIVE_RING_POINTS].samples[i % LIVE_RING_POINTS];
	qsort(samples, G_N_ELEMENTS(samples), sizeof(*samples), time_order);
	for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
		if (samples[i].time_ns > (i ? samples[i - 1].time_ns : 0))
			*RECORD_APPEND(summary, summary->summary.live_set) = (struct live_point){
				known(samples[i].time_ns + lead_ns),
				known(samples[i].bytes),
			};
}
