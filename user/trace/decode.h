/* What the kernel holds about a target, as records. */
#ifndef GCTRACE_TRACE_DECODE_H
#define GCTRACE_TRACE_DECODE_H

#include "abi/events.h"
#include "trace/target.h"

/* From the ring buffer. NULL for an event that makes no record. */
struct record *decode_event(struct target *target, const struct event_header *event, size_t size);
/* From the maps: all that has been counted since the attach. */
struct record *decode_summary(struct target *target);

#endif
