/*
 * One target's samples of allocations, from the ring buffer to its summaries. They wait here until
 * a job of lookups.h takes them, so they hold up no other event.
 */
#ifndef GCTRACE_TRACE_SAMPLING_H
#define GCTRACE_TRACE_SAMPLING_H

#include "runtime/runtime.h"

struct sampling;

struct sampling *sampling_new(void);
void sampling_free(struct sampling *sampling);

/* If too many are waiting, it does without the stack, and at worst without the sample. */
void sampling_add(struct sampling *sampling, const struct allocation_event *event, size_t size);
/* Whether any are waiting; or, unless `now`, whether enough are to be worth a job. */
bool sampling_has_batch(const struct sampling *sampling, bool now);
/* Those that are waiting, as an array that owns its struct sample. */
GPtrArray *sampling_take_batch(struct sampling *sampling);
/* Adds them up, once they have their names. */
void sampling_count(struct sampling *sampling, const GPtrArray *batch);

/* Call it once the summary has its figures. In a final one, samples that still wait are lost. */
void sampling_summarise(const struct sampling *sampling, const struct sampler *sampler,
			struct record *summary);

#endif
