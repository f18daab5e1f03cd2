/*
 * One target's events on their way from the ring buffer to the sink, in order. An event that needs
 * a lookup waits here, with those after it. They count against the target's share of the ring
 * meanwhile, which bounds how many there can be.
 */
#ifndef GCTRACE_TRACE_BACKLOG_H
#define GCTRACE_TRACE_BACKLOG_H

#include "trace/target.h"

struct backlog {
	struct target *target;
	void (*take)(struct record *record, void *context);
	void *context;
	GQueue waiting; /* GBytes */
	uint64_t received_bytes;
};

void backlog_add(struct backlog *backlog, const struct event_header *event, size_t size);
/* The same for an event that was made in user space, from the maps. */
void backlog_add_own(struct backlog *backlog, const struct event_header *event, size_t size);
/* Passes on those whose lookups are settled. True if none is left. */
bool backlog_advance(struct backlog *backlog);
/* Whether all that the target's probes have sent has come out of the ring buffer. */
bool backlog_has_all(const struct backlog *backlog);

#endif
