/* A JSON line back into a record, by the tables of schema.c. The line is untrusted. */
#ifndef GCTRACE_REPORT_JSON_READ_H
#define GCTRACE_REPORT_JSON_READ_H

#include "base/error.h"
#include "model/record.h"
#include "output/json_value.h"

/* How every line that gctrace writes begins. */
#define JSON_RECORD_START "{\"type\":"

enum json_outcome {
	JSON_RECORD,
	JSON_UNKNOWN_TYPE, /* from a later gctrace, and to be passed over */
	JSON_MALFORMED,
	JSON_REFUSED, /* a whole object, but no usable record */
	JSON_NEWER_SCHEMA,
};

/*
 * Both are thread-safe. `text` begins with "{". Anything may follow the object, and *used is
 * where that begins, or where the fault is.
 */

/* NULL if there is no whole object. */
json_object *json_parse_object(const char *text, size_t size, size_t *used, struct error *err);
/*
 * Keys may come in any order. Unknown ones are passed over, and null is the same as absent.
 * Sets *out for JSON_RECORD, and `err` for the last three outcomes.
 */
enum json_outcome json_read(const char *text, size_t size, size_t *used, struct record **out,
			    struct error *err);

/* `zone` is for a time that names none. If it is NULL, such a time is refused. */
bool rfc3339_read(const char *text, GTimeZone *zone, uint64_t *ns);

/* The later types are the answers of other commands, such as `list`. */
static inline bool record_is_of_a_trace(const struct record *record)
{
	return record->type <= RECORD_SUMMARY;
}

#endif
