#include "top/messages.h"

#include "base/error.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "gctrace: "
#define KEPT_BYTES ((size_t)128 * 1024)

static struct {
	bool is_holding;
	int real_stderr;
	int pipe;
	guint watch;
	unsigned int count;
	gint64 latest_us;
	size_t length;
	char text[KEPT_BYTES];
} held;

static void forget_oldest(void)
{
	const char *middle = held.text + KEPT_BYTES / 2;
	const char *line_end = memchr(middle, '\n', KEPT_BYTES / 2);
	const char *kept = line_end ? line_end + 1 : middle;

	held.length -= (size_t)(kept - held.text);
	memmove(held.text, kept, held.length);
}

/* Safe in a signal handler. */
static void read_pipe(void)
{
	for (;;) {
		if (held.length == KEPT_BYTES)
			forget_oldest();

		ssize_t count = read(held.pipe, held.text + held.length, KEPT_BYTES - held.length);

		if (count <= 0)
			return;
		while (count--)
			held.count += held.text[held.length++] == '\n';
	}
}

static gboolean on_message(int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED,
			   gpointer data G_GNUC_UNUSED)
{
	read_pipe();
	held.latest_us = g_get_monotonic_time();
	return G_SOURCE_CONTINUE;
}

void messages_hold(void)
{
	int ends[2];

	/* The main thread reads the pipe, so it must never wait to write there. */
	if (!isatty(STDERR_FILENO) || pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
		return;
	held.pipe = ends[0];
	held.real_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	held.is_holding = held.real_stderr >= 0 && dup2(ends[1], STDERR_FILENO) >= 0;
	close(ends[1]);
	if (held.is_holding)
		held.watch = g_unix_fd_add(held.pipe, G_IO_IN, on_message, NULL);
}

static bool give_stderr_back(void)
{
	if (!held.is_holding)
		return false;
	held.is_holding = false;
	dup2(held.real_stderr, STDERR_FILENO);
	/* Blocking from here on, so that a write which is under way is read too. */
	fcntl(held.pipe, F_SETFL, 0);
	read_pipe();
	return true;
}

void messages_release(void)
{
	if (!give_stderr_back())
		return;
	g_source_remove(held.watch);
	close(held.pipe);
	close(held.real_stderr);

	g_auto(GStrv) lines = messages_list();

	if (held.count > g_strv_length(lines))
		say("%u earlier messages were not kept; redirect stderr to have them all",
		    held.count - g_strv_length(lines));
	for (char **line = lines; *line; line++)
		say("%s", *line);
}

void messages_release_at_once(void)
{
	if (give_stderr_back())
		(void)!write(STDERR_FILENO, held.text, held.length);
}

unsigned int messages_count(void)
{
	return held.count;
}

gint64 messages_latest_us(void)
{
	return held.latest_us;
}

char **messages_list(void)
{
	g_autofree char *text = g_strndup(held.text, held.length);
	char **lines = g_strsplit(g_strchomp(text), "\n", -1);

	for (char **line = lines; *line; line++)
		if (g_str_has_prefix(*line, PREFIX))
			memmove(*line, *line + strlen(PREFIX), strlen(*line) - strlen(PREFIX) + 1);
	return lines;
}
