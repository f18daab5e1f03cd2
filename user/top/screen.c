#include "top/screen.h"

#include "base/alarm.h"
#include "base/error.h"
#include "base/thread.h"
#include "top/keys.h"
#include "top/messages.h"
#include "top/paint.h"
#include "top/rescue.h"
#include "top/terminal_type.h"

#include <curses.h>
#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#define CLOSE_WAIT_US (250 * G_TIME_SPAN_MILLISECOND)
/* `fg` sends no signal to a job that is running. */
#define FOREGROUND_CHECK_MS 200
/* How long Esc waits to see whether it begins another key's sequence. */
#define ESCAPE_WAIT_MS 50
#define STOP_WAIT_US (50 * G_TIME_SPAN_MILLISECOND)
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
	int suspend_key; /* or 0 */
	struct frame *frame;
} screen;

bool screen_is_possible(void)
{
	const char *name = getenv("TERM");

	if (!isatty(STDOUT_FILENO))
		return false;
	if (terminal_type_load() && cursor_address)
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

/*
 * Ctrl-Z is read as a key. As a signal it would stop a parent such as xargs first, and the shell
 * would take the terminal back before it was restored.
 */
static void take_suspend_key(void)
{
	struct termios modes;

	if (!screen.keyboard || tcgetattr(STDOUT_FILENO, &modes) != 0)
		return;
	screen.suspend_key = modes.c_cc[VSUSP];
	modes.c_cc[VSUSP] = _POSIX_VDISABLE;
	tcsetattr(STDOUT_FILENO, TCSANOW, &modes);
	def_prog_mode();
}

static bool start_curses(void)
{
	/* LINES and COLUMNS would be wrong after a resize. */
	use_env(FALSE);
	use_tioctl(TRUE);
	screen.curses = newterm(NULL, stdout, screen.keyboard ?: stdin);
	if (!screen.curses)
		return false;
	cbreak();
	noecho();
	take_suspend_key();
	nodelay(stdscr, TRUE);
	set_escdelay(ESCAPE_WAIT_MS);
	typeahead(-1);
	curs_set(0);
	paint_prepare();
	return true;
}

static bool put_up(void)
{
	rescue_arm();
	if (screen.curses)
		def_shell_mode();
	else if (!start_curses())
		return false;
	/* After endwin(), ncurses itself would do this only once a key had come. */
	keypad(stdscr, TRUE);
	screen.is_up = true;
	screen.has_shown = true;
	screen.must_repaint = true;
	return true;
}

/* As when Ctrl-C has ended a parent first. */
static bool shell_has_set_its_modes(void)
{
	struct termios modes;

	return !is_in_foreground() && tcgetattr(STDOUT_FILENO, &modes) == 0 &&
	       modes.c_cc[VSUSP] != _POSIX_VDISABLE;
}

static void take_down(void)
{
	if (!screen.is_up)
		return;
	/* With no second screen the picture stays, and the prompt needs a line. */
	if (!exit_ca_mode) {
		move(LINES - 1, 0);
		clrtoeol();
		refresh();
	}
	if (shell_has_set_its_modes())
		def_shell_mode();
	endwin();
	screen.is_up = false;
	rescue_disarm();
}

/* `pid` is as for kill(). */
static void suspend(pid_t pid)
{
	sigset_t stop;

	take_down();
	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	signal(SIGTSTP, SIG_DFL);
	pthread_sigmask(SIG_UNBLOCK, &stop, NULL);
	kill(pid, SIGTSTP);
	/* Whichever thread takes the signal, it has stopped them all by the end of this. */
	g_usleep(STOP_WAIT_US);
	pthread_sigmask(SIG_BLOCK, &stop, NULL);
	catch_signal(SIGTSTP);
	wake();
}

static void update(void)
{
	struct frame *frame = atomic_exchange(&screen.waiting, NULL);

	if (frame) {
		g_free(screen.frame);
		screen.frame = frame;
	}
	if (!is_in_foreground())
		take_down();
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
	for (int code; screen.is_up && (code = getch()) != ERR;) {
		if (code && code == screen.suspend_key)
			suspend(0);
		else if (code == CTRL('L'))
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
			suspend(getpid());
		else
			update();
	}
	take_down();
	if (!screen.must_close)
		send_key(PRESSED_QUIT);
	g_async_queue_push(screen.ended, &screen);
	return NULL;
}

/* As under xargs, stdin may be something else. A bare root has no /dev. */
static FILE *open_keyboard(void)
{
	if (isatty(STDIN_FILENO))
		return stdin;
	return fopen(access("/dev/tty", F_OK) == 0 ? "/dev/tty" : "/proc/self/fd/1", "re");
}

void screen_open(GSource *alarm)
{
	screen.alarm = g_source_ref(alarm);
	screen.wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	screen.keys = g_async_queue_new();
	screen.ended = g_async_queue_new();
	screen.keyboard = open_keyboard();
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
