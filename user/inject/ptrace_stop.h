/*
 * Helpers for a thread that was attached with PTRACE_SEIZE: they decode the status that waitpid()
 * gives for its stop, and resume or detach it without losing a signal.
 */
#ifndef GCTRACE_INJECT_PTRACE_STOP_H
#define GCTRACE_INJECT_PTRACE_STOP_H

#include <signal.h>
#include <stdbool.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

/* No PTRACE_O_EXITKILL: the command must outlive gctrace. */
#define TRACE_OPTIONS                                                                              \
	(PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |     \
	 PTRACE_O_TRACESYSGOOD)

/* A PTRACE_EVENT_ constant, or 0. */
static inline int stop_event(int status)
{
	return status >> 16;
}

static inline bool stop_is_syscall(int status)
{
	return WSTOPSIG(status) == (SIGTRAP | 0x80);
}

/* The signal that the thread was about to receive, or 0. It is lost unless passed back. */
static inline long stop_signal(int status)
{
	return stop_event(status) || stop_is_syscall(status) ? 0 : WSTOPSIG(status);
}

/* These two fail only for a thread that was killed meanwhile, and wait() reports that next. */
static inline void stop_resume(pid_t tid, int status, bool until_syscall)
{
	/* A job-control stop must last until SIGCONT. */
	if (stop_event(status) == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP)
		ptrace(PTRACE_LISTEN, tid, NULL, NULL);
	else
		ptrace(until_syscall ? PTRACE_SYSCALL : PTRACE_CONT, tid, NULL,
		       stop_signal(status));
}

static inline void stop_detach(pid_t tid, int status)
{
	ptrace(PTRACE_DETACH, tid, NULL, stop_signal(status));
}

#endif
