/* Lines on a terminal, a pipe or a file that someone else opened. */
#include "base/error.h"
#include "output/labels.h"
#include "output/output.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#define FLUSH_AT_BYTES 65536

struct stream {
	struct output output;
	const struct format *format;
	struct style style;
	int fd;
	int failure; /* an errno */
	GString *pending;
	struct labels *labels;
};

static bool stream_flush(struct output *output)
{
	struct stream *stream = (struct stream *)output;
	struct pollfd room = { .fd = stream->fd, .events = POLLOUT };
	size_t done = 0;

	while (done < stream->pending->len && !stream->failure) {
		ssize_t count =
			write(stream->fd, stream->pending->str + done, stream->pending->len - done);

		if (count >= 0)
			done += (size_t)count;
		else if (errno == EAGAIN)
			poll(&room, 1, -1);
		else if (errno != EINTR)
			stream->failure = errno;
	}
	g_string_truncate(stream->pending, 0);
	/* A reader that has gone is noticed even when there is nothing to write. */
	if (!stream->failure && poll(&room, 1, 0) > 0 && room.revents & POLLERR)
		stream->failure = EPIPE;
	errno = stream->failure;
	return !stream->failure;
}

static void stream_write(struct output *output, const struct record *record)
{
	struct stream *stream = (struct stream *)output;

	stream->style.runtime = labels_follow(stream->labels, record);
	stream->format->record(&stream->style, record, stream->pending);
	if (stream->pending->len >= FLUSH_AT_BYTES)
		stream_flush(output);
}

static void stream_free(struct output *output)
{
	struct stream *stream = (struct stream *)output;

	g_string_free(stream->pending, TRUE);
	labels_free(stream->labels);
	g_free(stream);
}

struct output *stream_output_new(int fd, const struct format *format, const struct style *style)
{
	struct stream *stream = g_new0(struct stream, 1);

	stream->output = (struct output){ stream_write, stream_flush, stream_free };
	stream->format = format;
	stream->style = *style;
	stream->fd = fd;
	stream->pending = g_string_new(NULL);
	stream->labels = labels_new();
	return &stream->output;
}

bool stream_wants_colour(int fd)
{
	const char *no_colour = getenv("NO_COLOR");

	return isatty(fd) && !(no_colour && *no_colour) && g_strcmp0(getenv("TERM"), "dumb") != 0;
}

int output_status(int failure)
{
	/* A reader that has seen enough, such as head, is no failure. */
	if (!failure || failure == EPIPE)
		return EXIT_SUCCESS;
	say("cannot write the output: %s", g_strerror(failure));
	return EXIT_FAILURE;
}
