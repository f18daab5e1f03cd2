/*
 * A target's events, as records. One may miss a name or a stack, so call lookups_settle() after it,
 * and try again if they are pending.
 */
#ifndef GCTRACE_TRACE_DECODE_H
#define GCTRACE_TRACE_DECODE_H

#include "abi/events.h"
#include "trace/target.h"

/* NULL for an event that makes no record. */
struct record *decode_event(struct target *target, const struct event_header *event, size_t size);
/* Sets those of FIGURE_COUNT values that are known. */
void decode_figures(struct maybe *into, const struct figures *figures);
/* Appends those that are known to one of the record's lists. */
void decode_pools(struct record *record, pool_list_t *into, const struct pool_uses *pools);

#endif
