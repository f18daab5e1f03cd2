/* Records as JSON lines. */
#ifndef GCTRACE_OUTPUT_JSON_H
#define GCTRACE_OUTPUT_JSON_H

#include "model/record.h"
#include "output/style.h"

#include <jansson.h>

/* Appends one line, in ASCII. It has no use for `style`, which may be NULL. */
void json_line(const struct style *style, const struct record *record, GString *out);

/* For other JSON that is made from records. */
json_t *json_count(uint64_t value);
/* An object with the fields of the record's own type. */
json_t *json_body(const struct record *record);
/* Appends the value, in ASCII, and releases it. */
void json_append(json_t *value, GString *out);

#endif
