/*
 * The command is seized before its exec, and the kernel seizes every thread and process that it
 * starts. Each stop is handled as it is reported, and the thread is resumed at once unless its
 * process waits for launcher_resume(). ptrace can detach only a stopped thread: to let a process
 * go, its threads are marked, interrupted, and detached one by one as they stop.
 */
#include "inject/launcher.h"

#include "base/file.h"
#include "inject/load_watch.h"
#include "inject/ptrace_stop.h"
#include "inject/spawn.h"

#include <errno.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* So that a busy command cannot keep the caller from its other work. */
#define MAX_STOPS_PER_STEP 256
/* A thread in an uninterruptible sleep may not stop in time. A later step lets it go. */
#define RELEASE_WAIT_MS 250

struct thread {
	pid_t tid;
	pid_t pid;
	bool leaving;
	bool caught;	  /* by launcher_catch(), and not at its birth */
	bool just_caught; /* and it has not stopped yet */
	bool waiting;	  /* its process waits for launcher_resume() */
	int held_status;  /* of the stop that it is held in meanwhile, or 0 */
	struct load_watch watch;
};

struct launcher {
	launcher_hold_fn hold;
	void *context;
	struct signal_state given;
	int signal_fd;
	GHashTable *threads; /* struct thread by tid */
	bool released;
	pid_t pid;
	bool ended;
	int status;
};

static struct thread *find_thread(const struct launcher *launcher, pid_t tid)
{
	return g_hash_table_lookup(launcher->threads, GINT_TO_POINTER(tid));
}

static void forget_thread(struct launcher *launcher, pid_t tid)
{
	g_hash_table_remove(launcher->threads, GINT_TO_POINTER(tid));
}

/* Signal 0 is not sent. Unlike /proc, this is sure to use our own namespace's numbers. */
static bool is_thread_of(pid_t pid, pid_t tid)
{
	return tgkill(pid, tid, 0) == 0 || errno == EPERM;
}

static bool is_seized(pid_t tid)
{
	siginfo_t ignored;

	return waitid(P_PID, tid, &ignored, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WCLONE) == 0;
}

static gboolean is_sibling(void *key G_GNUC_UNUSED, void *thread, void *tid)
{
	return is_thread_of(((struct thread *)thread)->pid, GPOINTER_TO_INT(tid));
}

/* Ends a stop. True if the thread has been let go, and is to be forgotten. */
static bool end_stop(struct thread *thread, int status)
{
	thread->held_status = 0;
	if (thread->leaving)
		stop_detach(thread->tid, status);
	else
		stop_resume(thread->tid, status, load_watch_active(&thread->watch));
	return thread->leaving;
}

struct resumption {
	pid_t pid; /* 0 for all */
	enum hold_result result;
};

static gboolean resume_thread(void *key G_GNUC_UNUSED, void *value, void *data)
{
	const struct resumption *how = data;
	struct thread *thread = value;

	if (thread->leaving || (how->pid && thread->pid != how->pid))
		return false;
	thread->waiting = false;
	thread->leaving =
		how->result == HOLD_DONE || (how->result == HOLD_NO_RUNTIME && thread->caught);
	if (thread->held_status)
		return end_stop(thread, thread->held_status);
	if (thread->leaving)
		ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL);
	return false;
}

void launcher_resume(struct launcher *launcher, pid_t pid, enum hold_result result)
{
	g_hash_table_foreach_remove(launcher->threads, resume_thread,
				    &(struct resumption){ pid, result });
}

static void start_waiting(void *key G_GNUC_UNUSED, void *value, void *pid)
{
	struct thread *thread = value;

	thread->waiting |= thread->pid == GPOINTER_TO_INT(pid);
}

static void offer_hold(struct launcher *launcher, const struct thread *thread, bool maybe_loading)
{
	if (thread->leaving)
		return;
	g_hash_table_foreach(launcher->threads, start_waiting, GINT_TO_POINTER(thread->pid));
	launcher->hold(thread->pid, maybe_loading, launcher->context);
}

/*
 * A new thread and its creator both report, in either order, and the first report comes here.
 * Neither has been resumed by then, so neither can run.
 */
static struct thread *adopt(struct launcher *launcher, pid_t tid)
{
	struct thread *thread = g_new0(struct thread, 1);
	const struct thread *sibling = NULL;

	thread->tid = thread->pid = tid;
	thread->leaving = launcher->released;
	if (!is_thread_of(tid, tid)) {
		sibling = g_hash_table_find(launcher->threads, is_sibling, GINT_TO_POINTER(tid));
		thread->leaving = !sibling || sibling->leaving;
		thread->pid = sibling ? sibling->pid : 0;
		thread->caught = sibling && sibling->caught;
	}
	g_hash_table_insert(launcher->threads, GINT_TO_POINTER(tid), thread);
	if (sibling)
		offer_hold(launcher, thread, false);
	return thread;
}

/* The other thread that an event is about, or 0. */
static pid_t event_tid(const struct thread *thread)
{
	unsigned long tid = 0;

	ptrace(PTRACE_GETEVENTMSG, thread->tid, NULL, &tid);
	return tid;
}

static void on_clone(struct launcher *launcher, const struct thread *creator)
{
	pid_t tid = event_tid(creator);

	/* It may have reported first, and have ended or been let go since. */
	if (tid > 0 && !find_thread(launcher, tid) && is_seized(tid))
		adopt(launcher, tid);
}

static void on_exec(struct launcher *launcher, struct thread *thread)
{
	pid_t former_tid = event_tid(thread);

	/* A thread that calls exec takes over the main thread's id, and its own never reports. */
	if (former_tid != thread->tid)
		forget_thread(launcher, former_tid);
	load_watch_start(&thread->watch);
	offer_hold(launcher, thread, thread->caught);
}

static void on_stop(struct launcher *launcher, pid_t tid, int status)
{
	struct thread *thread = find_thread(launcher, tid) ?: adopt(launcher, tid);

	switch (stop_event(status)) {
	case PTRACE_EVENT_FORK:
	case PTRACE_EVENT_VFORK:
	case PTRACE_EVENT_CLONE:
		on_clone(launcher, thread);
		break;
	case PTRACE_EVENT_EXEC:
		on_exec(launcher, thread);
		break;
	default:
		if (stop_is_syscall(status) && load_watch_syscall(&thread->watch, tid))
			offer_hold(launcher, thread, false);
	}
	if (thread->just_caught)
		offer_hold(launcher, thread, true);
	thread->just_caught = false;
	if (thread->waiting && !thread->leaving)
		thread->held_status = status;
	else if (end_stop(thread, status))
		forget_thread(launcher, tid);
}

bool launcher_catch(struct launcher *launcher, pid_t pid)
{
	struct thread *thread = find_thread(launcher, pid);

	if (thread)
		return !thread->leaving;
	if (launcher->released || ptrace(PTRACE_SEIZE, pid, NULL, (long)TRACE_OPTIONS) != 0)
		return false;
	ptrace(PTRACE_INTERRUPT, pid, NULL, NULL);
	thread = adopt(launcher, pid);
	thread->caught = thread->just_caught = true;
	load_watch_start(&thread->watch);
	thread->watch.new_code = true; /* it may have mapped its libraries already */
	return true;
}

static void on_end(struct launcher *launcher, pid_t tid, int status)
{
	forget_thread(launcher, tid);
	if (tid == launcher->pid && !launcher->ended) {
		launcher->ended = true;
		launcher->status =
			WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	}
}

static bool handle_report(struct launcher *launcher)
{
	int status;
	/* __WCLONE takes in every seized thread, and leaves the caller's own children alone. */
	pid_t tid = waitpid(-1, &status, WNOHANG | __WCLONE);

	if (tid <= 0 && !launcher->ended)
		tid = waitpid(launcher->pid, &status, WNOHANG);
	if (tid <= 0)
		return false;
	if (WIFSTOPPED(status))
		on_stop(launcher, tid, status);
	else
		on_end(launcher, tid, status);
	return true;
}

static void keep_fd_readable(void)
{
	raise(SIGCHLD);
}

void launcher_step(struct launcher *launcher)
{
	struct signalfd_siginfo ignored;

	while (read(launcher->signal_fd, &ignored, sizeof(ignored)) > 0)
		continue;
	for (int i = 0; i < MAX_STOPS_PER_STEP; i++) {
		if (!handle_report(launcher))
			return;
	}
	keep_fd_readable();
}

static bool watch_children(struct launcher *launcher, struct error *err)
{
	/* Were SIGCHLD inherited as ignored, the kernel would send none and drop the status. */
	const struct sigaction by_default = { .sa_handler = SIG_DFL };
	sigset_t child;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	pthread_sigmask(SIG_BLOCK, &child, &launcher->given.mask);
	sigaction(SIGCHLD, &by_default, &launcher->given.on_child);
	launcher->signal_fd = signalfd(-1, &child, SFD_NONBLOCK | SFD_CLOEXEC);
	return launcher->signal_fd >= 0 ||
	       fail(err, "cannot watch for the command's end: %s", g_strerror(errno));
}

/* Touches SIGCHLD alone, since the caller may have blocked other signals meanwhile. */
static void stop_watching_children(struct launcher *launcher)
{
	sigset_t child;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	if (!sigismember(&launcher->given.mask, SIGCHLD))
		pthread_sigmask(SIG_UNBLOCK, &child, NULL);
	sigaction(SIGCHLD, &launcher->given.on_child, NULL);
	file_close(&launcher->signal_fd);
}

struct launcher *launcher_start(char *const argv[], launcher_hold_fn hold, void *context,
				struct error *err)
{
	struct launcher *launcher = g_new0(struct launcher, 1);
	int exec_error = 0;

	launcher->hold = hold;
	launcher->context = context;
	launcher->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	if (watch_children(launcher, err)) {
		launcher->pid = spawn_seized(argv, &launcher->given, err);
		exec_error = errno;
	}
	if (launcher->pid <= 0) {
		launcher_free(launcher);
		errno = exec_error;
		return NULL;
	}
	adopt(launcher, launcher->pid);
	return launcher;
}

int launcher_fd(const struct launcher *launcher)
{
	return launcher->signal_fd;
}

pid_t launcher_pid(const struct launcher *launcher)
{
	return launcher->pid;
}

bool launcher_ended(const struct launcher *launcher, int *status)
{
	if (launcher->ended && status)
		*status = launcher->status;
	return launcher->ended;
}

void launcher_release(struct launcher *launcher)
{
	gint64 deadline_us = g_get_monotonic_time() + RELEASE_WAIT_MS * 1000;
	struct pollfd reports = { .fd = launcher->signal_fd, .events = POLLIN };

	launcher->released = true;
	launcher_resume(launcher, 0, HOLD_DONE);
	while (g_hash_table_size(launcher->threads) && g_get_monotonic_time() < deadline_us) {
		poll(&reports, 1, RELEASE_WAIT_MS / 10);
		launcher_step(launcher);
	}
	/* These steps may have taken the signal that the caller is about to wait for. */
	if (launcher->ended)
		keep_fd_readable();
}

void launcher_free(struct launcher *launcher)
{
	if (!launcher)
		return;
	launcher_release(launcher);
	stop_watching_children(launcher);
	g_hash_table_unref(launcher->threads);
	g_free(launcher);
}
