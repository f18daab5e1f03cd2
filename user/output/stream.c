#include "output/stream.h"

#include "base/error.h"
#include "output/grouping.h"
#include "output/labels.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct stream {
	struct output output;
	const struct format *format;
	struct style style;
	int fd;
	bool follows_width;
	unsigned int heads_width; /* for which the columns' heads were written, or 0 */
	atomic_int failure;	  /* an errno */
	struct queue *queue;
	struct labels *labels;
	struct grouping *grouping; /* or NULL */
};

/* In one write, so that a command's own lines on the same pipe do not land inside ours. */
static void write_entries(const GPtrArray *entries, void *context)
{
	struct stream *stream = context;
	struct pollfd room = { .fd = stream->fd, .events = POLLOUT };
	g_autoptr(GString) text = g_string_new(NULL);

	for (guint i = 0; i < entries->len; i++)
		g_string_append(text, ((const struct queue_entry *)entries->pdata[i])->text);
	for (size_t done = 0; done < text->len && !stream->failure;) {
		ssize_t count = write(stream->fd, text->str + done, text->len - done);

		if (count >= 0)
			done += (size_t)count;
		else if (errno == EAGAIN)
			poll(&room, 1, -1);
		else if (errno != EINTR)
			stream->failure = errno;
	}
}

/* The width is asked for each time, since a SIGWINCH reaches only the terminal's foreground job. */
static void follow_terminal(struct stream *stream, const struct record *next)
{
	stream->style.width = stream_width(stream->fd);
	if (next->type == RECORD_ATTACH && !next->description.filters.summary_only &&
	    !stream->heads_width)
		stream->heads_width = stream->style.width;
	if (!stream->heads_width || stream->heads_width == stream->style.width ||
	    next->type == RECORD_SUMMARY || next->type == RECORD_DETACH)
		return;

	g_autoptr(GString) heads = g_string_new(NULL);

	stream->format->column_heads(&stream->style, heads);
	queue_add_text(stream->queue, heads->str);
	stream->heads_width = stream->style.width;
}

static void stream_write(struct output *output, const struct record *record)
{
	struct stream *stream = (struct stream *)output;

	if (stream->follows_width)
		follow_terminal(stream, record);
	stream->style.runtime = labels_follow(stream->labels, record);
	if (stream->grouping)
		grouping_add(stream->grouping, &stream->style, record);
	else
		queue_add(stream->queue, &stream->style, record);
}

static bool stream_flush(struct output *output)
{
	struct stream *stream = (struct stream *)output;
	struct pollfd state = { .fd = stream->fd };

	if (stream->grouping)
		grouping_flush(stream->grouping);
	queue_flush(stream->queue);
	/* A reader that has gone is noticed even when there is nothing to write. */
	if (!stream->failure && poll(&state, 1, 0) > 0 && state.revents & POLLERR)
		stream->failure = EPIPE;
	errno = stream->failure;
	return !errno;
}

static int stream_close(struct output *output)
{
	struct stream *stream = (struct stream *)output;

	if (stream->grouping)
		grouping_end(stream->grouping);

	bool stuck = !queue_close(stream->queue, QUEUE_WAIT_FOR_EVER);
	uint64_t dropped = queue_dropped(stream->queue);
	int failure = stream->failure;

	if (dropped)
		say("the output missed %" PRIu64 " records, as its reader %s", dropped,
		    stuck ? "has stopped reading" : "did not keep up");
	labels_free(stream->labels);
	if (stuck)
		return failure; /* the queue's thread keeps the stream */
	queue_free(stream->queue);
	g_clear_pointer(&stream->grouping, grouping_free);
	g_free(stream);
	return failure;
}

struct output *stream_output_new(int fd, const struct format *format, const struct style *style)
{
	struct stream *stream = g_new0(struct stream, 1);

	stream->output = (struct output){ stream_write, stream_flush, stream_close };
	stream->style = *style;
	stream->format = format;
	stream->fd = fd;
	stream->follows_width = format->column_heads && isatty(fd);
	stream->queue = queue_new(format);
	stream->labels = labels_new();
	if (format->groups_workers && style->pids)
		stream->grouping = grouping_new(stream->queue, format, style);
	queue_start(stream->queue, "gctrace-stdout",
		    (struct queue_writer){ .write = write_entries, .context = stream });
	return &stream->output;
}

static struct stream messages = { .fd = STDERR_FILENO };

static void queue_message(const char *line)
{
	queue_add_text(messages.queue, line);
	queue_flush(messages.queue);
}

static void write_last_messages(void)
{
	queue_close(messages.queue, QUEUE_WAIT_FOR_EVER);
}

void stream_queue_messages(void)
{
	messages.queue = queue_new(NULL);
	queue_start(messages.queue, "gctrace-stderr",
		    (struct queue_writer){ .write = write_entries, .context = &messages });
	say_through(queue_message);
	atexit(write_last_messages);
}

bool stream_wants_colour(int fd)
{
	const char *no_colour = getenv("NO_COLOR");

	return isatty(fd) && !(no_colour && *no_colour) && g_strcmp0(getenv("TERM"), "dumb") != 0;
}

unsigned int stream_width(int fd)
{
	struct winsize size;

	return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_WIDTH;
}

int output_status(int failure)
{
	/* A reader that has seen enough, such as head, is no failure. */
	if (!failure || failure == EPIPE)
		return EXIT_SUCCESS;
	say("cannot write the output: %s", g_strerror(failure));
	return EXIT_FAILURE;
}
