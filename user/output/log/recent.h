/*
 * The records last written to a log's file, kept so that they can be written again.
 *
 * logrotate's `copytruncate` opens the file, copies it, syncs the copy and then truncates the file.
 * What is written after the copy's end is in neither. A writer cannot see where the copy ended, but
 * inotify tells when the file was opened, and all that was written before that is in the copy.
 */
#ifndef GCTRACE_OUTPUT_LOG_RECENT_H
#define GCTRACE_OUTPUT_LOG_RECENT_H

#include "output/queue.h"

#define RECENT_MAX_BYTES (4 << 20)

struct recent_entry {
	struct queue_entry *entry;
	struct queue_entry *header; /* of its target, if this was the target's last record */
	gint64 written_us;
};

struct recent;

struct recent *recent_new(void);
void recent_free(struct recent *recent);

/* Forgets everything, and watches this file. */
void recent_watch(struct recent *recent, int fd);
/* Copies `entry`, and takes over `header`, which may be NULL. */
void recent_add(struct recent *recent, const struct queue_entry *entry, struct queue_entry *header);
/* Says that all so far is in the file. Call it before and after each batch of records. */
void recent_checked(struct recent *recent);

/* Both return an array that owns its struct recent_entry, oldest first, and forget the rest. */

/* Those added since recent_checked(). */
GPtrArray *recent_take_unchecked(struct recent *recent);
/* Those that a copy may lack. `forgotten` counts any that were too old or too many to keep. */
GPtrArray *recent_take_since_open(struct recent *recent, uint64_t *forgotten);

#endif
