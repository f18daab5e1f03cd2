/* Records as JSON lines. */
#ifndef GCTRACE_OUTPUT_JSON_H
#define GCTRACE_OUTPUT_JSON_H

#include "record.h"

/* Appends one line, in ASCII. */
void json_line(const struct record *record, GString *out);

#endif
