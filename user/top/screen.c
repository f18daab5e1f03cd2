#include "top/screen.h"

#include "base/alarm.h"
#include "base/error.h"
#include "base/thread.h"
#include "top/keys.h"
#include "top/messages.h"
#include "top/paint.h"
#include "top/rescue.h"

#include <curses.h>
#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <term.h>
#include <unistd.h>

#define CLOSE_WAIT_US (250 * G_TIME_SPAN_MILLISECOND)
/* `fg` sends no signal to a job that is running. */
#define FOREGROUND_CHECK_MS 200
/* How long Esc waits to see whether it begins another key's sequence. */
#define ESCAPE_WAIT_MS 50
#define MAX_SIDE 1000

static struct {
	GThread *thread;
	GSource *alarm;
	int wake; /* an eventfd */
	GAsyncQueue *keys;
	GAsyncQueue *ended;
	_Atomic(struct frame *) waiting;
	atomic_bool must_close, must_suspend, must_repaint, was_continued, has_shown;

	/* The thread's own. */
	FILE *keyboard;
	SCREEN *curses;
	bool is_up;
	struct frame *frame;
} screen;

bool screen_is_possible(void)
{
	const char *name = getenv("TERM");
	int found;

	if (!isatty(STDOUT_FILENO))
		return false;
	if (setupterm(NULL, STDOUT_FILENO, &found) == OK && cursor_address)
		return true;
	say("cannot draw on a terminal of type \"%s\", so one table follows; set TERM, as in "
	    "TERM=xterm",
	    name ?: "");
	return false;
}

struct size screen_size(void)
{
	struct winsize size = { 0 };

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	return (struct size){ MIN(size.ws_col ?: 80, MAX_SIDE), MIN(size.ws_row ?: 24, MAX_SIDE) };
}

static void wake(void)
{
	eventfd_write(screen.wake, 1);
}

static void on_signal(int number)
{
	int saved = errno;

	if (number == SIGTSTP)
		screen.must_suspend = true;
	else if (number == SIGCONT)
		screen.was_continued = true;
	else
		screen.must_repaint = true;
	wake();
	errno = saved;
}

static void catch_signal(int number)
{
	sigaction(number, &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_RESTART },
		  NULL);
}

static void send_key(enum key key)
{
	g_async_queue_push(screen.keys, GINT_TO_POINTER(key));
	alarm_ring(screen.alarm);
}

/* A terminal that is not the controlling one has no job control to respect. */
static bool is_in_foreground(void)
{
	pid_t group = tcgetpgrp(STDOUT_FILENO);

	return group < 0 || group == getpgrp();
}

static bool put_up(void)
{
	rescue_arm();
	if (!screen.curses) {
		/* LINES and COLUMNS would be wrong after a resize. */
		use_env(FALSE);
		use_tioctl(TRUE);
		screen.curses = newterm(NULL, stdout, screen.keyboard ?: stdin);
		if (!screen.curses)
			return false;
		cbreak();
		noecho();
		nodelay(stdscr, TRUE);
		keypad(stdscr, TRUE);
		set_escdelay(ESCAPE_WAIT_MS);
		typeahead(-1);
		curs_set(0);
		paint_prepare();
	}
	screen.is_up = true;
	screen.has_shown = true;
	screen.must_repaint = true;
	return true;
}

static void take_down(void)
{
	if (screen.is_up && is_in_foreground())
		endwin();
	screen.is_up = false;
	rescue_disarm();
}

static void suspend(void)
{
	sigset_t stop;

	take_down();
	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	signal(SIGTSTP, SIG_DFL);
	raise(SIGTSTP);
	pthread_sigmask(SIG_UNBLOCK, &stop, NULL); /* it stops here */
	pthread_sigmask(SIG_BLOCK, &stop, NULL);
	catch_signal(SIGTSTP);
}

static void update(void)
{
	struct frame *frame = atomic_exchange(&screen.waiting, NULL);

	if (frame) {
		g_free(screen.frame);
		screen.frame = frame;
	}
	if (!screen.frame || !is_in_foreground())
		return;
	/* After SIGSTOP the shell has had the terminal, and has set its own modes. */
	if (atomic_exchange(&screen.was_continued, false))
		take_down();
	if (!screen.is_up && !put_up()) {
		send_key(PRESSED_QUIT);
		return;
	}
	if (atomic_exchange(&screen.must_repaint, false)) {
		clearok(curscr, TRUE);
		alarm_ring(screen.alarm);
	} else if (!frame) {
		return;
	}
	paint(screen.frame);
}

static void read_keys(void)
{
	for (int code; (code = getch()) != ERR;) {
		if (code == CTRL('L'))
			screen.must_repaint = true;
		else if (key_of(code))
			send_key(key_of(code));
	}
}

/* False once the terminal has gone. */
static bool wait_for_work(void)
{
	bool is_active = screen.is_up && is_in_foreground();
	struct pollfd fds[] = {
		{ screen.wake, POLLIN, 0 },
		{ STDOUT_FILENO, 0, 0 },
		{ is_active && screen.keyboard ? fileno(screen.keyboard) : -1, POLLIN, 0 },
	};

	poll(fds, G_N_ELEMENTS(fds), is_active ? -1 : FOREGROUND_CHECK_MS);
	if (fds[0].revents)
		eventfd_read(screen.wake, &(eventfd_t){ 0 });
	if (fds[2].revents & ~POLLIN)
		screen.keyboard = NULL;
	else if (fds[2].revents)
		read_keys();
	return !fds[1].revents;
}

static gpointer run(gpointer data G_GNUC_UNUSED)
{
	while (wait_for_work() && !screen.must_close) {
		if (atomic_exchange(&screen.must_suspend, false))
			suspend();
		else
			update();
	}
	take_down();
	if (!screen.must_close)
		send_key(PRESSED_QUIT);
	g_async_queue_push(screen.ended, &screen);
	return NULL;
}

void screen_open(GSource *alarm)
{
	screen.alarm = g_source_ref(alarm);
	screen.wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	screen.keys = g_async_queue_new();
	screen.ended = g_async_queue_new();
	/* As under xargs, stdin may be something else. */
	screen.keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
	/* ncurses installs its own handlers only where there are none. */
	rescue_catch_signals();
	del_curterm(cur_term); /* newterm() reads the terminal's description again */
	catch_signal(SIGTSTP);
	catch_signal(SIGCONT);
	catch_signal(SIGWINCH);
	messages_hold();
	screen.thread = thread_start("gctrace-screen", run, NULL);
}

bool screen_close(void)
{
	screen.must_close = true;
	wake();

	bool ended = g_async_queue_timeout_pop(screen.ended, CLOSE_WAIT_US);

	if (!ended) {
		rescue_unblock_output();
		ended = g_async_queue_timeout_pop(screen.ended, CLOSE_WAIT_US);
	}
	if (ended)
		g_thread_join(screen.thread);
	rescue_terminal();
	signal(SIGTSTP, SIG_DFL);
	messages_release();
	return screen.has_shown;
}

void screen_show(struct frame *frame)
{
	g_free(atomic_exchange(&screen.waiting, frame));
	wake();
}

enum key screen_take_key(void)
{
	return GPOINTER_TO_INT(g_async_queue_try_pop(screen.keys));
}
