/* A JSON line back into a record, by the tables of schema.c. The line is untrusted. */
#ifndef GCTRACE_REPORT_JSON_READ_H
#define GCTRACE_REPORT_JSON_READ_H

#include "base/error.h"
#include "model/record.h"

enum json_outcome {
	JSON_RECORD,
	JSON_UNKNOWN_TYPE, /* from a later gctrace, and to be passed over */
	JSON_CUT,	   /* the beginning of a JSON value */
	JSON_REFUSED,
};

/*
 * Keys may come in any order. Unknown ones are passed over, and null is the same as absent.
 * Sets *out for JSON_RECORD, and `err` for the last two outcomes. It is thread-safe.
 */
enum json_outcome json_read(const char *line, size_t size, struct record **out, struct error *err);

/* The later types are the answers of other commands, such as `list`. */
static inline bool record_is_of_a_trace(const struct record *record)
{
	return record->type <= RECORD_SUMMARY;
}

#endif
