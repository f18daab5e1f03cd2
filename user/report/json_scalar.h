/* The numbers and times of a saved log, from their text, which needs no NUL. False if invalid. */
#ifndef GCTRACE_REPORT_JSON_SCALAR_H
#define GCTRACE_REPORT_JSON_SCALAR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool json_whole_number(const char *text, size_t size, uint64_t *out);
/* RFC 3339, as nanoseconds since the Unix epoch. */
bool json_time_ns(const char *text, size_t size, uint64_t *out);

#endif
