/*
 * The bounded queue before an output. Records are formatted on their way in, and a thread of the
 * queue's own writes them, so a reader or a disk that stalls holds up nothing else.
 *
 * Events that find the queue full are dropped, and counted as `ring_full` in the summaries that
 * this output shows. A target's header and final summary have room of their own.
 */
#ifndef GCTRACE_OUTPUT_QUEUE_H
#define GCTRACE_OUTPUT_QUEUE_H

#include "output/format.h"

#define QUEUE_WAIT_FOR_EVER G_MAXINT64

enum entry_role {
	ENTRY_OTHER,
	ENTRY_HEADER,
	ENTRY_BEFORE_PAUSE, /* belongs with the pause that follows */
	ENTRY_PAUSE,
	ENTRY_LAST, /* of its target */
};

/* One record, as text. */
struct queue_entry {
	enum entry_role role;
	uint64_t target;
	char text[];
};

/* Both are called in the queue's thread, and may block. */
struct queue_writer {
	/* An array of struct queue_entry: one, or as many as a pipe takes in one piece. */
	void (*write)(const GPtrArray *entries, void *context);
	/* Optional. After the last of them. */
	void (*end)(void *context);
	void *context;
	/* Optional. After so long with nothing to write, `write` is called with no entries. */
	gint64 idle_us;
};

/* Free with g_free(). */
struct queue_entry *queue_entry_copy(const struct queue_entry *entry);

struct queue;

/* It takes records at once, and holds them until queue_start(). */
struct queue *queue_new(const struct format *format);
void queue_start(struct queue *queue, const char *thread_name, struct queue_writer writer);

/* These never block. The record is only lent. False if it was dropped. */
bool queue_add(struct queue *queue, const struct style *style, const struct record *record);
bool queue_add_text(struct queue *queue, const char *text);
/* Wakes the writer. Call it after each batch. */
void queue_flush(struct queue *queue);
bool queue_is_full(struct queue *queue);
/* How many records never reached the writer, or are stuck in it after queue_close(). */
uint64_t queue_dropped(struct queue *queue);

/*
 * Waits for the writer to finish: for `patience_us` at most, and not past the shutdown's deadline.
 * False if it is stuck. The queue and the writer's context must then not be freed.
 */
bool queue_close(struct queue *queue, gint64 patience_us);
void queue_free(struct queue *queue);

#endif
