#include "output/log/log.h"

#include "base/thread.h"

#include <inttypes.h>

#define CLOSE_WAIT_US (5 * G_TIME_SPAN_SECOND)
/* How soon a quiet log notices that its file was moved or truncated. */
#define IDLE_CHECK_US G_TIME_SPAN_SECOND

struct log {
	struct style style;
	struct queue *queue;
	struct rotation *rotation; /* the queue's thread's, once it runs */
	bool complained;

	GMutex lock;
	struct log_state state; /* a copy of the rotation's, for other threads */
};

static void publish_state(struct log *log)
{
	HOLD(&log->lock);

	log->state = *rotation_state(log->rotation);
}

struct log *log_new(const struct log_settings *settings, struct error *err)
{
	struct rotation *rotation = rotation_new(settings, err);

	if (!rotation)
		return NULL;

	struct log *log = g_new0(struct log, 1);

	log->style = settings->style;
	log->style.colour = false;
	log->queue = queue_new(settings->format);
	log->rotation = rotation;
	publish_state(log);
	return log;
}

static void write_entries(const GPtrArray *entries, void *context)
{
	struct log *log = context;

	rotation_write(log->rotation, entries);
	publish_state(log);
}

/* The file may have been truncated since the last record. */
static void close_files(void *context)
{
	struct log *log = context;
	g_autoptr(GPtrArray) none = g_ptr_array_new();

	if (log->rotation)
		write_entries(none, log);
	g_clear_pointer(&log->rotation, rotation_free);
}

void log_start(struct log *log)
{
	rotation_begin(log->rotation);
	publish_state(log);
	queue_start(log->queue, "gctrace-log",
		    (struct queue_writer){ write_entries, close_files, log, IDLE_CHECK_US });
}

void log_write(struct log *log, const struct record *record)
{
	if (queue_add(log->queue, &log->style, record) || log->complained)
		return;

	HOLD(&log->lock);

	log->complained = true;
	say("cannot write the log %s: the disk does not keep up; tracing goes on", log->state.path);
}

void log_flush(struct log *log)
{
	queue_flush(log->queue);
}

void log_get_state(struct log *log, struct log_state *state)
{
	HOLD(&log->lock);

	*state = log->state;
	state->lost += queue_dropped(log->queue);
	if (!*state->failure.text && queue_is_full(log->queue))
		fail(&state->failure, "the disk does not keep up");
}

uint64_t log_close(struct log *log)
{
	bool hangs = !queue_close(log->queue, CLOSE_WAIT_US);
	struct log_state state;

	log_get_state(log, &state);
	if (state.lost)
		say("the log %s lost %" PRIu64 " records%s", state.path, state.lost,
		    hangs ? ", as its disk does not answer" : "");
	if (hangs)
		return state.lost; /* the queue's thread keeps the log */
	queue_free(log->queue);
	close_files(log);
	g_free(log);
	return state.lost;
}
