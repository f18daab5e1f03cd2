/* The target's flags and limits, so that a remedy is one that it lacks and can have. */
#ifndef GCTRACE_DIAGNOSE_SETTINGS_H
#define GCTRACE_DIAGNOSE_SETTINGS_H

#include "diagnose/draft.h"

/* Empty if the runtime lacks it, or the log does not say. */
const struct flag *flag_named(const struct subject *subject, const char *name);
/* Whether this JVM has the boolean flag, and it is known to be off. */
bool flag_is_off(const struct subject *subject, const char *name);
bool flag_is_on(const struct subject *subject, const char *name);

/* Each is 0 if it is not known, or there is none. */
uint64_t gc_threads(const struct subject *subject);
uint64_t heap_limit_bytes(const struct subject *subject);
/* What can hold long-lived objects: the old generation where that has a fixed size. */
uint64_t old_room_bytes(const struct subject *subject);
uint64_t live_set_bytes(const struct subject *subject);
/* The cgroup's limit, or else the machine's memory. */
uint64_t memory_bytes(const struct subject *subject);
/* The cgroup that sets it, or NULL. */
const char *memory_cgroup(const struct subject *subject);
/* The largest heap that leaves the rest of the process enough of that. */
uint64_t largest_heap_bytes(const struct subject *subject);

/* Empty if the latest collection had none of that name. */
const struct memory_pool *pool_named(const struct subject *subject, enum gctrace_pool pool);

/* Adds to the remedy: a larger heap if its container can hold one, or else a larger container. */
void advise_larger_heap(const struct subject *subject, struct draft *draft);
/*
 * Adds how to find out what fills the heap, or grows in it. `lead` is the start of the sentence.
 * Call it last: after a command there is no full stop, which would be copied with it.
 */
void advise_heap_inspection(const struct subject *subject, struct draft *draft, const char *lead,
			    bool for_growth);

#endif
