/* Threads for work that can block. They take no signals, which are the main loop's to handle. */
#ifndef GCTRACE_BASE_THREAD_H
#define GCTRACE_BASE_THREAD_H

#include <glib.h>
#include <pthread.h>
#include <signal.h>

/* All but the faults: one that is blocked kills the process without running its handler. */
static inline void thread_block_signals(sigset_t *before)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL };
	sigset_t blocked;

	sigfillset(&blocked);
	for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
		sigdelset(&blocked, faults[i]);
	pthread_sigmask(SIG_SETMASK, &blocked, before);
}

static inline GThread *thread_start(const char *name, GThreadFunc run, void *data)
{
	sigset_t before;

	thread_block_signals(&before);

	GThread *thread = g_thread_new(name, run, data);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return thread;
}

/* Holds a GMutex until the end of the scope. */
#define HOLD(mutex) G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(mutex)

#endif
