/* The values of options, as people type them. Each prints what is wrong, and returns false. */
#ifndef GCTRACE_CLI_VALUES_H
#define GCTRACE_CLI_VALUES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* `500us`, `20ms`, `1.5s`, `1d`; a bare number counts in `unit_ns`. NULL leaves *out alone. */
bool parse_time(const char *option, const char *text, uint64_t unit_ns, uint64_t *out);
/* The same, for a time that cannot be 0. */
bool parse_period(const char *option, const char *text, uint64_t *out);
/* Times with units that add up, as in the `2h05m` that gctrace prints. It prints nothing. */
bool read_time_span(const char *text, uint64_t *out);
/* `500K`, `10M`, `1.5GiB`, in powers of 1024; a bare number is bytes. NULL leaves *out alone. */
bool parse_size(const char *option, const char *text, uint64_t least, uint64_t most, uint64_t *out);
/* Each text is a pid or several with commas between. Appends them to an array of pid_t, once. */
bool parse_pids(char **texts, GArray *pids);
/* NULL leaves *out alone. */
bool parse_number(const char *option, const char *text, uint64_t least, uint64_t most,
		  guint64 *out);

#endif
