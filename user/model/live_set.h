/* A summary's `live_set`: the live set over time. */
#ifndef GCTRACE_MODEL_LIVE_SET_H
#define GCTRACE_MODEL_LIVE_SET_H

#include "model/record.h"

/* Sets it from the rings, each value once. `lead_ns` turns their times into the wall clock's. */
void live_set_store(struct record *summary, const struct live_history *history, uint64_t lead_ns);

#endif
