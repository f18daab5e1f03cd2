/*
 * Finds the records in a log's lines, one line after another. It joins the parts of a split line,
 * saves what it can from a damaged one, and keeps account of what it had to skip.
 */
#ifndef GCTRACE_REPORT_LOG_RECORDS_H
#define GCTRACE_REPORT_LOG_RECORDS_H

#include "base/error.h"
#include "model/record.h"
#include "report/log_line.h"
#include "report/range.h"

#include <stdio.h>

#define LOG_MAX_SKIPS_LISTED 10

/* Lines in a row that were skipped, wholly or in part, and why the first was. */
struct log_skip {
	uint64_t first_line;
	uint64_t last_line;
	struct error cause;
};

/* The parts so far of a line that was split. */
struct split_line {
	GString *text;	     /* or NULL */
	uint64_t line;	     /* of the first part */
	size_t prefix_bytes; /* before each further part */
};

struct log_reader {
	const char *name; /* for messages */
	/* Takes a record over. If it fails, so does the reading. */
	bool (*take)(struct record *record, struct log_reader *reader, struct error *err);
	void *context;
	bool skims; /* it needs only the earliest and the latest records: see skim.h */
	const struct range *wanted; /* unless NULL, it needs events whole only from there */
	FILE *copy;		    /* gets the bytes as they are read, unless it is NULL */

	/* The rest is zero to begin with. `take` may add to these two. */
	uint64_t repeated;     /* records that it had had before */
	uint64_t unremembered; /* records that it would not know again */

	uint64_t line;
	uint64_t records;
	uint64_t skipped_lines;
	uint64_t last_skipped_line;
	struct log_skip skips[LOG_MAX_SKIPS_LISTED]; /* the first ones */
	size_t skip_count;
	bool cut;		     /* the log ends in the middle of a line */
	struct split_line splits[2]; /* of stdout and stderr */
};

enum line_end {
	LINE_ENDED,
	LINE_AT_END_OF_LOG,
	LINE_AT_GZIP_CUT,
};

/*
 * The record of a line that is whole and has just one; else NULL. It is thread-safe, so that most
 * of the work can be done ahead of log_records_take_line().
 */
struct record *log_records_parse_ahead(const struct log_line *line);

/* Takes over `parsed`, which is from log_records_parse_ahead(). An error begins "NAME:LINE: ". */
bool log_records_take_line(struct log_reader *reader, const struct log_line *line,
			   struct record *parsed, enum line_end end, struct error *err);
/* Call it last, with whether all went well, which it returns. It fails if no line was usable. */
bool log_records_finish(struct log_reader *reader, bool ok, struct error *err);

/* Adds what a person should know of a log that was read to an array of g_malloc()ed strings. */
void log_reader_warn(const struct log_reader *reader, GPtrArray *warnings);

#endif
