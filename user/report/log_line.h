/*
 * One line of a saved log, as whatever collected it left it: after a prefix, inside a JSON object
 * of Docker's or journalctl's, or split in parts. All here is thread-safe.
 */
#ifndef GCTRACE_REPORT_LOG_LINE_H
#define GCTRACE_REPORT_LOG_LINE_H

#include "output/json_value.h"

#include <stdbool.h>

#define LOG_MAX_LINE_BYTES (1 << 20)

struct log_line {
	const char *text; /* what the program wrote, perhaps after a prefix; no newline */
	size_t size;
	bool is_wrapped;     /* the collector says where its lines end, so `text` has no prefix */
	bool is_partial;     /* the next line of its stream goes on with it */
	bool is_stderr;	     /* the two streams' parts may come between each other */
	json_object *holder; /* owns `text`, if that had to be decoded */
};

/* The result may point into `bytes`, which has no newline. */
struct log_line log_line_unwrap(const char *bytes, size_t size);
void log_line_clear(struct log_line *line);

/* Whether a line with no record is blank, or one that is expected among them, such as nohup's. */
bool log_line_is_harmless(const char *text, size_t size);
/* What any other such line may be and what to do about it, or NULL if it looks like JSON. */
const char *log_line_guess(const char *text, size_t size, bool after_records);

#endif
