/*
 * What the kernel holds about a target, as records. Any of these may miss a name or a stack, so
 * call lookups_settle() after it, and try again if they are pending.
 */
#ifndef GCTRACE_TRACE_DECODE_H
#define GCTRACE_TRACE_DECODE_H

#include "abi/events.h"
#include "trace/target.h"

/* From the ring buffer. NULL for an event that makes no record. */
struct record *decode_event(struct target *target, const struct event_header *event, size_t size);
/* Asks for the names that a summary would need. */
void decode_look_up_labels(struct target *target);
/* From the maps: all that has been counted since the attach. */
struct record *decode_summary(struct target *target);

#endif
