/* A saved log, as bytes, into records. Nothing but log_read_fd() touches a file. */
#ifndef GCTRACE_REPORT_LOG_READER_H
#define GCTRACE_REPORT_LOG_READER_H

#include "base/error.h"
#include "model/record.h"

#define LOG_MAX_LINE_BYTES (1 << 20)

struct log_reader {
	const char *name; /* for messages */
	/* Takes a record over. If it fails, so does the reading. */
	bool (*take)(struct record *record, const struct log_reader *reader, struct error *err);
	void *context;

	/* Zero to begin with. */
	uint64_t line;
	uint64_t records;
	bool cut; /* the log ends in the middle of `line`, which is left out */
};

/* An error begins "NAME:LINE: ". */
bool log_read_bytes(struct log_reader *reader, const void *bytes, size_t size, struct error *err);
/* Plain or gzipped. `take` is called in order, from any thread. Closes the descriptor. */
bool log_read_fd(struct log_reader *reader, int fd, struct error *err);

#endif
