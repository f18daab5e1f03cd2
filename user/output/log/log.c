#include "output/log/log.h"

#include "base/thread.h"

#include <inttypes.h>
#include <string.h>

#define MAX_WAITING_BYTES (4 << 20)
/* Room that only headers and last records may use, so that what is written stays readable. */
#define RESERVE_BYTES (2 << 20)
#define CLOSE_WAIT_US (5 * G_TIME_SPAN_SECOND)

struct log {
	const struct format *format;
	struct style style;
	struct rotation *rotation; /* the writer's, once it runs */
	GThread *writer;

	GMutex lock;
	GCond changed;
	GPtrArray *waiting; /* struct log_entry */
	size_t waiting_bytes;
	GHashTable *targets; /* those whose header was taken */
	guint being_written;
	uint64_t dropped;
	struct log_state state;
	bool closing;
	bool closed;
};

struct log *log_new(const struct log_settings *settings, struct error *err)
{
	struct rotation *rotation = rotation_new(settings, err);

	if (!rotation)
		return NULL;

	struct log *log = g_new0(struct log, 1);

	log->format = settings->format;
	log->style = settings->style;
	log->style.colour = false;
	log->rotation = rotation;
	log->waiting = g_ptr_array_new_with_free_func(g_free);
	log->targets = g_hash_table_new(NULL, NULL);
	log->state = *rotation_state(rotation);
	return log;
}

/* Publishes the outcome of the last batch, and waits for the next. NULL at the end. */
static GPtrArray *next_batch(struct log *log)
{
	HOLD(&log->lock);
	GPtrArray *batch;

	log->state = *rotation_state(log->rotation);
	log->being_written = 0;
	while (!log->waiting->len && !log->closing)
		g_cond_wait(&log->changed, &log->lock);
	if (!log->waiting->len)
		return NULL;
	batch = log->waiting;
	log->being_written = batch->len;
	log->waiting = g_ptr_array_new_with_free_func(g_free);
	log->waiting_bytes = 0;
	return batch;
}

static gpointer write_batches(gpointer data)
{
	struct log *log = data;

	for (GPtrArray *batch; (batch = next_batch(log)); g_ptr_array_unref(batch))
		rotation_write(log->rotation, batch);
	rotation_free(log->rotation);

	HOLD(&log->lock);

	log->closed = true;
	g_cond_broadcast(&log->changed);
	return NULL;
}

void log_start(struct log *log)
{
	rotation_begin(log->rotation);

	HOLD(&log->lock);

	log->state = *rotation_state(log->rotation);
	log->writer = thread_start("gctrace-log", write_batches, log);
}

static enum log_role role_of(const struct record *record)
{
	switch (record->type) {
	case RECORD_ATTACH:
		return LOG_HEADER;
	case RECORD_COLLECTION:
		return record->collection.joined ? LOG_BEFORE_PAUSE : LOG_OTHER;
	case RECORD_PAUSE:
		return LOG_PAUSE;
	case RECORD_SUMMARY:
		return record->summary.final ? LOG_LAST : LOG_OTHER;
	default:
		return LOG_OTHER;
	}
}

/* A target is in the log from its header to its last record, or not at all. */
static bool admit(struct log *log, enum log_role role, uint64_t target)
{
	gpointer key = GSIZE_TO_POINTER(target);

	if (role == LOG_HEADER)
		return log->waiting_bytes < MAX_WAITING_BYTES + RESERVE_BYTES &&
		       g_hash_table_add(log->targets, key);
	if (role == LOG_LAST)
		return g_hash_table_remove(log->targets, key);
	return log->waiting_bytes < MAX_WAITING_BYTES && g_hash_table_contains(log->targets, key);
}

void log_write(struct log *log, const struct record *record)
{
	g_autoptr(GString) text = g_string_new(NULL);
	enum log_role role = role_of(record);

	log->format->record(&log->style, record, text);
	if (!text->len)
		return;

	HOLD(&log->lock);

	if (!admit(log, role, record->target.value)) {
		if (!log->dropped++)
			say("cannot write the log %s: the disk does not keep up; tracing goes on",
			    log->state.path);
		return;
	}

	struct log_entry *entry = g_malloc(sizeof(*entry) + text->len + 1);

	entry->role = role;
	entry->target = record->target.value;
	memcpy(entry->text, text->str, text->len + 1);
	g_ptr_array_add(log->waiting, entry);
	log->waiting_bytes += text->len;
	if (log->waiting_bytes > MAX_WAITING_BYTES / 16)
		g_cond_broadcast(&log->changed);
}

void log_flush(struct log *log)
{
	HOLD(&log->lock);

	if (log->waiting->len)
		g_cond_broadcast(&log->changed);
}

void log_get_state(struct log *log, struct log_state *state)
{
	HOLD(&log->lock);

	*state = log->state;
	state->lost += log->dropped;
	if (!*state->failure.text && log->waiting_bytes >= MAX_WAITING_BYTES)
		fail(&state->failure, "the disk does not keep up");
}

/* False if the writer hangs. What it has not written is then counted as lost. */
static bool wait_for_writer(struct log *log)
{
	gint64 deadline_us = g_get_monotonic_time() + CLOSE_WAIT_US;

	HOLD(&log->lock);

	log->closing = true;
	g_cond_broadcast(&log->changed);
	while (!log->closed && g_cond_wait_until(&log->changed, &log->lock, deadline_us))
		continue;
	log->dropped += log->waiting->len + log->being_written;
	g_ptr_array_set_size(log->waiting, 0);
	return log->closed;
}

uint64_t log_close(struct log *log)
{
	bool hangs = log->writer && !wait_for_writer(log);
	struct log_state state;

	log_get_state(log, &state);
	if (state.lost)
		say("the log %s lost %" PRIu64 " records%s", state.path, state.lost,
		    hangs ? ", as its disk does not answer" : "");
	if (hangs)
		return state.lost; /* the writer keeps the log */
	if (log->writer)
		g_thread_join(log->writer);
	else
		rotation_free(log->rotation);
	g_ptr_array_unref(log->waiting);
	g_hash_table_unref(log->targets);
	g_free(log);
	return state.lost;
}
