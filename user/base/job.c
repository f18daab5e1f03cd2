#include "base/job.h"

#include "base/alarm.h"
#include "base/thread.h"

#include <stdatomic.h>

struct job {
	void (*run)(void *data);
	void *data;
	GDestroyNotify free_data;
	GSource *alarm;
	atomic_bool done;
};

static void run_job(gpointer data, gpointer unused G_GNUC_UNUSED)
{
	struct job *job = data;

	thread_block_signals(NULL);
	job->run(job->data);
	job->done = true;
	if (job->alarm)
		alarm_ring(job->alarm);
	job_release(job);
}

struct job *job_start(void (*run)(void *data), void *data, GDestroyNotify free_data, GSource *alarm)
{
	/* With no limit, since jobs that hang must not keep others from starting. */
	static GThreadPool *pool;
	struct job *job = g_atomic_rc_box_new(struct job);

	if (g_once_init_enter(&pool))
		g_once_init_leave(&pool, g_thread_pool_new(run_job, NULL, -1, FALSE, NULL));
	*job = (struct job){ run, data, free_data, alarm ? g_source_ref(alarm) : NULL, false };
	g_thread_pool_push(pool, job_ref(job), NULL);
	return job;
}

bool job_is_done(const struct job *job)
{
	return job->done;
}

struct job *job_ref(struct job *job)
{
	return g_atomic_rc_box_acquire(job);
}

static void clear_job(gpointer data)
{
	struct job *job = data;

	if (job->free_data)
		job->free_data(job->data);
	g_clear_pointer(&job->alarm, g_source_unref);
}

void job_release(struct job *job)
{
	g_atomic_rc_box_release_full(job, clear_job);
}
