/* The values of --since and --until, as people type and paste them, and the range they mean. */
#ifndef GCTRACE_CLI_WHEN_H
#define GCTRACE_CLI_WHEN_H

#include "base/error.h"
#include "report/range.h"

enum when_kind {
	WHEN_OPEN, /* the option was left out */
	WHEN_INSTANT,
	WHEN_TIME_OF_DAY,
	WHEN_BEFORE_END,
};

struct when {
	enum when_kind kind;
	uint64_t ns;	/* since the epoch, or before the log's end */
	char clock[32]; /* a time of day in RFC 3339, with a zone unless it is local */
};

/* Prints what is wrong, and returns false. NULL is WHEN_OPEN. */
bool parse_when(const char *option, const char *text, struct when *out);
bool when_depends_on_log(const struct when *when);
/*
 * `log` is the time that the log spans, if either depends on that. A time of day is the latest one
 * in the log, or for `until` the first after `since`. Fails if the range ends before it begins.
 */
bool when_range(const struct when *since, const struct when *until, struct range log,
		struct range *out, struct error *err);

#endif
