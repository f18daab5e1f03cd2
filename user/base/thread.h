/* Threads for work that can block. They take no signals, which are the main loop's to handle. */
#ifndef GCTRACE_BASE_THREAD_H
#define GCTRACE_BASE_THREAD_H

#include <glib.h>
#include <pthread.h>
#include <signal.h>

static inline GThread *thread_start(const char *name, GThreadFunc run, void *data)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	GThread *thread = g_thread_new(name, run, data);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return thread;
}

/* Holds a GMutex until the end of the scope. */
#define HOLD(mutex) G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(mutex)

#endif
