/*
 * Asks a runtime's module whether it is in a pause now. That reads the process's memory, which can
 * hang, so a job does it, and the main loop keeps the latest answer.
 */
#ifndef GCTRACE_TRACE_SIGHTING_H
#define GCTRACE_TRACE_SIGHTING_H

#include "trace/target.h"

struct sighting {
	struct current_pause pause; /* the latest answer, */
	uint64_t at_ns;		    /* and when it was asked for */

	uint64_t own_begin_ns; /* as the runtime has it */
	struct look *look;     /* whose answer is outstanding */
};

/*
 * Does nothing while an answer is outstanding. `alarm` rings when there is one. With no alarm the
 * look is routine, and waits for sightings_start_batch().
 */
void sighting_ask(struct sighting *sighting, struct target *target, GSource *alarm);
/* One job takes all routine looks, since to start a job costs far more than to look. */
void sightings_start_batch(void);
/* Takes any answer in. True once none is worth waiting for. */
bool sighting_settle(struct sighting *sighting);
void sighting_clear(struct sighting *sighting);

#endif
