/*
 * A line's time, without parsing its JSON, which is most of a report's work. With it, the look
 * ahead for a log's end parses only a few lines, and of events far from a range only the start is
 * parsed. All here is thread-safe.
 */
#ifndef GCTRACE_REPORT_SKIM_H
#define GCTRACE_REPORT_SKIM_H

#include "report/log_line.h"
#include "report/range.h"

struct skimmed {
	struct range span; /* holds the line's record, if it has one */
	bool is_pause;
	/* For a pause or a collection: its text up to the end of `duration_ns`. Else NULL. */
	const char *head;
	size_t head_size;
};

/* False unless the line is spelt just as gctrace writes it. `out` points into the line. */
bool skim_line(const struct log_line *line, struct skimmed *out);
/* A record with only the fields in the head: its target, time, ids and length. Or NULL. */
struct record *skim_parse_head(const struct skimmed *skimmed);

#endif
