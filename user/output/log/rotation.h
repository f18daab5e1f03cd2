/*
 * Puts a log's lines into its files: so many pauses in each, after the header of every target
 * that is still traced. Any call may block on the disk. A record is written whole or not at all.
 *
 * A file that logrotate moves or truncates is begun again, and the records that logrotate may have
 * missed are written a second time.
 */
#ifndef GCTRACE_OUTPUT_LOG_ROTATION_H
#define GCTRACE_OUTPUT_LOG_ROTATION_H

#include "output/log/name.h"
#include "output/queue.h"

struct log_state {
	char path[PATH_MAX]; /* of the current file */
	unsigned int files;
	unsigned int cycles;
	uint64_t size_bytes; /* of each of `files` */
	const struct format *format;
	uint64_t written; /* records, headers aside */
	uint64_t lost;
	struct error failure; /* empty, unless the last write failed */
};

struct rotation;

/* Checks the settings, and changes no file yet. */
struct rotation *rotation_new(const struct log_settings *settings, struct error *err);
/* Chooses and opens the first file. */
void rotation_begin(struct rotation *rotation);
/*
 * Takes an array of struct queue_entry, which may be empty. The first failure is printed; what it
 * costs is counted.
 */
void rotation_write(struct rotation *rotation, const GPtrArray *entries);
const struct log_state *rotation_state(const struct rotation *rotation);
void rotation_free(struct rotation *rotation);

#endif
