/*
 * A piece of work that may block, for ever at worst, done in a thread from a pool. The main loop
 * starts it and looks at it later; it never waits for it.
 */
#ifndef GCTRACE_BASE_JOB_H
#define GCTRACE_BASE_JOB_H

#include <glib.h>
#include <stdbool.h>

struct job;

/*
 * `alarm`, if given, is from alarm_new(), and rings when the job is done. `free_data`, if given,
 * is called once the job is both done and released, in either thread.
 */
struct job *job_start(void (*run)(void *data), void *data, GDestroyNotify free_data,
		      GSource *alarm);
bool job_is_done(const struct job *job);
struct job *job_ref(struct job *job);
void job_release(struct job *job);

#endif
