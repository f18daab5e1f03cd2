#include "output/queue.h"

#include "base/shutdown.h"
#include "base/thread.h"

#include <limits.h>
#include <string.h>

#define QUEUE_BYTES (4 << 20)
/* Room that only headers and last records may use, so that what is written stays readable. */
#define RESERVE_BYTES (2 << 20)
#define WAKE_AT_BYTES (64 << 10)
/* An output that has left a record waiting this long is slow. */
#define SLOW_AFTER_US (500 * G_TIME_SPAN_MILLISECOND)
/* What a writer gets even if earlier steps have used up the time for the shutdown. */
#define LEAST_PATIENCE_US (200 * G_TIME_SPAN_MILLISECOND)

struct waiting {
	struct queue_entry *entry;
	size_t bytes; /* of its text */
	gint64 since_us;
	bool is_event;
	bool is_skippable; /* an event or an interval's summary */
	/* A final summary is formatted again if events are skipped while it waits. */
	struct record *summary;
	struct style style;
	uint64_t missed;
};

struct queue {
	const struct format *format;
	struct queue_writer writer;
	GThread *thread;

	GMutex lock;
	GCond changed;
	GQueue waiting;
	size_t waiting_bytes;
	GHashTable *missed; /* for each target whose header was taken, how many events were not */
	guint being_written;
	uint64_t dropped;
	bool closing;
	bool closed;
};

static void waiting_free(gpointer data)
{
	struct waiting *waiting = data;

	record_free(waiting->summary);
	g_free((char *)waiting->style.runtime);
	g_free(waiting->entry);
	g_free(waiting);
}

struct queue *queue_new(const struct format *format)
{
	struct queue *queue = g_new0(struct queue, 1);

	queue->format = format;
	queue->missed = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return queue;
}

static struct queue_entry *entry_new(enum entry_role role, uint64_t target, const char *text)
{
	size_t size = strlen(text) + 1;
	struct queue_entry *entry = g_malloc(sizeof(*entry) + size);

	entry->role = role;
	entry->target = target;
	memcpy(entry->text, text, size);
	return entry;
}

struct queue_entry *queue_entry_copy(const struct queue_entry *entry)
{
	return entry_new(entry->role, entry->target, entry->text);
}

static enum entry_role role_of(const struct record *record)
{
	switch (record->type) {
	case RECORD_ATTACH:
		return ENTRY_HEADER;
	case RECORD_COLLECTION:
		return record->collection.joined ? ENTRY_BEFORE_PAUSE : ENTRY_OTHER;
	case RECORD_PAUSE:
		return ENTRY_PAUSE;
	case RECORD_SUMMARY:
		return record->summary.final ? ENTRY_LAST : ENTRY_OTHER;
	default:
		return ENTRY_OTHER;
	}
}

/* `missed` is added to a summary's losses. */
static struct queue_entry *formatted(const struct format *format, const struct style *style,
				     const struct record *record, uint64_t missed)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct record shown = *record;

	if (record->type == RECORD_SUMMARY && missed) {
		struct maybe *ring_full = &shown.summary.lost_by[LOSS_RING_FULL];

		*ring_full = known(ring_full->value + missed);
		shown.summary.lost = known(shown.summary.lost.value + missed);
	}
	format->record(style, &shown, text);
	return entry_new(role_of(record), record->target.value, text->str);
}

/* NULL for a target that is not in this output. */
static uint64_t *missed_by(const struct queue *queue, uint64_t target)
{
	return g_hash_table_lookup(queue->missed, GSIZE_TO_POINTER(target));
}

static bool drop(struct queue *queue, struct waiting *waiting)
{
	uint64_t *missed = missed_by(queue, waiting->entry->target);

	if (missed && waiting->is_event)
		++*missed;
	queue->dropped++;
	waiting_free(waiting);
	return false;
}

static size_t memory_of(const struct waiting *waiting)
{
	return sizeof(GList) + sizeof(*waiting) + sizeof(*waiting->entry) + waiting->bytes;
}

static bool push(struct queue *queue, struct waiting *waiting)
{
	waiting->bytes = strlen(waiting->entry->text);
	waiting->since_us = g_get_monotonic_time();
	g_queue_push_tail(&queue->waiting, waiting);
	queue->waiting_bytes += memory_of(waiting);
	if (queue->waiting_bytes > WAKE_AT_BYTES)
		g_cond_broadcast(&queue->changed);
	return true;
}

/* A target is in the output from its header to its last record, or not at all. */
static bool admit(struct queue *queue, const struct waiting *waiting)
{
	uint64_t target = waiting->entry->target;

	/* A second header, with names that came late, is like any other record of its target. */
	if (waiting->entry->role == ENTRY_HEADER && !missed_by(queue, target))
		return queue->waiting_bytes < QUEUE_BYTES + RESERVE_BYTES &&
		       g_hash_table_insert(queue->missed, GSIZE_TO_POINTER(target),
					   g_new0(uint64_t, 1));
	return missed_by(queue, target) &&
	       (queue->waiting_bytes < QUEUE_BYTES || !waiting->is_skippable);
}

static uint64_t missed_so_far(struct queue *queue, const struct record *record)
{
	HOLD(&queue->lock);
	const uint64_t *missed = missed_by(queue, record->target.value);

	return missed ? *missed : 0;
}

bool queue_add(struct queue *queue, const struct style *style, const struct record *record)
{
	struct waiting *waiting = g_new0(struct waiting, 1);

	waiting->is_event = record->type != RECORD_ATTACH && record->type != RECORD_DETACH &&
			    record->type != RECORD_SUMMARY && record->type != RECORD_FINDING;
	waiting->is_skippable = waiting->is_event || record->type == RECORD_FINDING ||
				(record->type == RECORD_SUMMARY && !record->summary.final);
	waiting->missed = record->type == RECORD_SUMMARY ? missed_so_far(queue, record) : 0;
	waiting->entry = formatted(queue->format, style, record, waiting->missed);
	if (!*waiting->entry->text && waiting->is_event) {
		waiting_free(waiting);
		return true;
	}
	if (waiting->entry->role == ENTRY_LAST) {
		waiting->summary = record_share(record);
		waiting->style = *style;
		waiting->style.runtime = g_strdup(style->runtime);
	}

	HOLD(&queue->lock);

	return admit(queue, waiting) ? push(queue, waiting) : drop(queue, waiting);
}

bool queue_add_text(struct queue *queue, const char *text)
{
	struct waiting *waiting = g_new0(struct waiting, 1);

	waiting->entry = entry_new(ENTRY_OTHER, 0, text);

	HOLD(&queue->lock);

	return queue->waiting_bytes < QUEUE_BYTES ? push(queue, waiting) : drop(queue, waiting);
}

/* Brings a final summary's count of missed events up to date, and forgets its target. */
static void end_target(struct queue *queue, struct waiting *last)
{
	uint64_t target = last->entry->target, missed = *missed_by(queue, target);

	if (missed != last->missed) {
		g_free(last->entry);
		last->entry = formatted(queue->format, &last->style, last->summary, missed);
	}
	g_hash_table_remove(queue->missed, GSIZE_TO_POINTER(target));
}

static bool is_too_late_for(const struct waiting *waiting)
{
	return waiting->is_skippable && shutdown_is_past(SHUTDOWN_EVENTS_MS) &&
	       g_get_monotonic_time() - waiting->since_us > SLOW_AFTER_US;
}

/* Waits for entries and moves the first few to `batch`, which may stay empty. False at the end. */
static bool next_batch(struct queue *queue, GPtrArray *batch)
{
	HOLD(&queue->lock);
	gint64 idle_until_us = g_get_monotonic_time() + queue->writer.idle_us;
	size_t batch_bytes = 0;

	queue->being_written = 0;
	while (!queue->waiting.length && !queue->closing) {
		if (!queue->writer.idle_us)
			g_cond_wait(&queue->changed, &queue->lock);
		else if (!g_cond_wait_until(&queue->changed, &queue->lock, idle_until_us))
			return true;
	}
	if (!queue->waiting.length)
		return false;
	for (struct waiting *next; (next = g_queue_peek_head(&queue->waiting));) {
		if (batch->len && batch_bytes + next->bytes > PIPE_BUF)
			break;
		g_queue_pop_head(&queue->waiting);
		queue->waiting_bytes -= memory_of(next);
		if (is_too_late_for(next)) {
			drop(queue, next);
			continue;
		}
		if (next->summary)
			end_target(queue, next);
		batch_bytes += next->bytes;
		g_ptr_array_add(batch, g_steal_pointer(&next->entry));
		waiting_free(next);
	}
	queue->being_written = batch->len;
	return true;
}

static gpointer write_batches(gpointer data)
{
	struct queue *queue = data;
	g_autoptr(GPtrArray) batch = g_ptr_array_new_with_free_func(g_free);

	for (; next_batch(queue, batch); g_ptr_array_set_size(batch, 0))
		queue->writer.write(batch, queue->writer.context);
	if (queue->writer.end)
		queue->writer.end(queue->writer.context);

	HOLD(&queue->lock);

	queue->closed = true;
	g_cond_broadcast(&queue->changed);
	return NULL;
}

void queue_start(struct queue *queue, const char *thread_name, struct queue_writer writer)
{
	HOLD(&queue->lock);

	queue->writer = writer;
	queue->thread = thread_start(thread_name, write_batches, queue);
}

void queue_flush(struct queue *queue)
{
	HOLD(&queue->lock);

	if (queue->waiting.length)
		g_cond_broadcast(&queue->changed);
}

bool queue_is_full(struct queue *queue)
{
	HOLD(&queue->lock);

	return queue->waiting_bytes >= QUEUE_BYTES;
}

uint64_t queue_dropped(struct queue *queue)
{
	HOLD(&queue->lock);

	return queue->dropped;
}

bool queue_close(struct queue *queue, gint64 patience_us)
{
	HOLD(&queue->lock);
	gint64 began_us = g_get_monotonic_time(), waited_us = 0;

	queue->closing = true;
	g_cond_broadcast(&queue->changed);
	while (queue->thread && !queue->closed && waited_us < patience_us &&
	       (waited_us < LEAST_PATIENCE_US || !shutdown_is_past(SHUTDOWN_OUTPUTS_MS))) {
		shutdown_cond_wait(&queue->changed, &queue->lock);
		waited_us = g_get_monotonic_time() - began_us;
	}
	queue->dropped += queue->waiting.length + queue->being_written;
	g_queue_clear_full(&queue->waiting, waiting_free);
	if (queue->closed)
		g_thread_join(g_steal_pointer(&queue->thread));
	return !queue->thread;
}

void queue_free(struct queue *queue)
{
	g_hash_table_unref(queue->missed);
	g_free(queue);
}
