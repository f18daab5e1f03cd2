/* Records as JSON lines. */
#ifndef GCTRACE_OUTPUT_JSON_H
#define GCTRACE_OUTPUT_JSON_H

#include "model/record.h"
#include "output/json_value.h"
#include "output/style.h"

/* Appends one line, in ASCII. It has no use for `style`, which may be NULL. */
void json_line(const struct style *style, const struct record *record, GString *out);

/* An object with the fields of the record's own type, for other JSON that is made from records. */
json_object *json_body(const struct record *record);
/* An object with a summary's `findings` and `unchecked`. */
json_object *json_findings(const struct record *summary);

#endif
