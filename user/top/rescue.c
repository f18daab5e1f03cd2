#include "top/rescue.h"

#include "top/messages.h"

#include <curses.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

/* A write to a terminal that is not read would keep a crashed gctrace alive. */
#define LAST_WORDS_S 1
#define WRITE_TRIES 10
#define WRITE_RETRY_MS 10

static atomic_bool is_armed;
static struct termios modes;
static char leave[256];
static struct sigaction earlier[NSIG];

static int add_to_leave(int byte)
{
	g_strlcat(leave, (char[]){ (char)byte, '\0' }, sizeof(leave));
	return byte;
}

void rescue_arm(void)
{
	is_armed = tcgetattr(STDOUT_FILENO, &modes) == 0;
}

void rescue_disarm(void)
{
	is_armed = false;
}

void rescue_unblock_output(void)
{
	struct termios now;

	if (!is_armed || tcgetattr(STDOUT_FILENO, &now) != 0)
		return;
	/* In this order, since only a change of the modes wakes a writer that is waiting. */
	tcflush(STDOUT_FILENO, TCOFLUSH);
	now.c_iflag &= ~(tcflag_t)IXON;
	tcsetattr(STDOUT_FILENO, TCSANOW, &now);
}

void rescue_terminal(void)
{
	rescue_unblock_output();
	if (!atomic_exchange(&is_armed, false))
		return;

	int flags = fcntl(STDOUT_FILENO, F_GETFL);

	fcntl(STDOUT_FILENO, F_SETFL, flags | O_NONBLOCK);
	/* The screen's thread may be in the middle of a write. */
	for (int try = 0; try < WRITE_TRIES && write(STDOUT_FILENO, leave, strlen(leave)) < 0;
	     try++)
		poll(NULL, 0, WRITE_RETRY_MS);
	fcntl(STDOUT_FILENO, F_SETFL, flags);
	tcsetattr(STDOUT_FILENO, TCSANOW, &modes);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	struct sigaction *first = &earlier[number];

	/* The session's handlers are good for one signal each, and the next one kills. */
	if (first->sa_flags & SA_SIGINFO && first->sa_flags & SA_RESETHAND) {
		first->sa_sigaction(number, info, context);
		*first = (struct sigaction){ .sa_handler = SIG_DFL };
		return;
	}
	rescue_terminal();
	signal(SIGALRM, SIG_DFL);
	alarm(LAST_WORDS_S);
	messages_release_at_once();
	alarm(0);
	sigaction(number, first, NULL);
	raise(number);
}

void rescue_catch_signals(void)
{
	static const int fatal[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGILL,	 SIGTRAP, SIGABRT,
				     SIGBUS,  SIGFPE,  SIGUSR1, SIGSEGV, SIGUSR2, SIGALRM,
				     SIGTERM, SIGXCPU, SIGXFSZ, SIGSYS };
	const char *const steps[] = { exit_attribute_mode, orig_pair, cursor_normal, keypad_local,
				      exit_ca_mode };
	const struct sigaction action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO };

	for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
		if (steps[i])
			tputs(steps[i], 1, add_to_leave);
	for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++) {
		sigaction(fatal[i], NULL, &earlier[fatal[i]]);
		if (earlier[fatal[i]].sa_handler != SIG_IGN)
			sigaction(fatal[i], &action, NULL);
	}
}
