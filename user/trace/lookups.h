/*
 * Reads what a target's events need from the target itself: names from its files, and stacks from
 * its memory. Either can hang, so a job does the reading and the main loop only asks.
 *
 * An answer that is not there yet is a miss: the caller gets NULL, and asks again once the alarm
 * has rung. If a job takes a second, the target hangs, and the caller goes on without the answer.
 */
#ifndef GCTRACE_TRACE_LOOKUPS_H
#define GCTRACE_TRACE_LOOKUPS_H

#include "trace/sampling.h"

struct lookups;

enum lookups_outcome {
	LOOKUPS_ANSWERED,
	LOOKUPS_PENDING,
	LOOKUPS_HUNG,
};

/* `sampling` must outlive it. */
struct lookups *lookups_new(struct instance *instance, struct sampling *sampling, GSource *alarm);
void lookups_free(struct lookups *lookups);

/* The words for a NAME_RUNTIME name, or NULL. They last as long as `lookups`. */
const char *lookups_name(struct lookups *lookups, uint64_t name);
/* The frames of an EVENT_STACK, or NULL. They last until the next call of any of these. */
GPtrArray *lookups_stack(struct lookups *lookups, const struct event_header *event, size_t size);
/* Has the samples that are waiting looked up and counted, a batch at a time. Call it often. */
void lookups_pass_samples(struct lookups *lookups);
/* Asks for all of them: it is a miss while any is not counted. */
void lookups_all_samples(struct lookups *lookups);
/* What became of the questions since the last call. Starts a job for those that were missed. */
enum lookups_outcome lookups_settle(struct lookups *lookups);

#endif
