/* The logs that a command line names: files, the logs in folders, and standard input. */
#ifndef GCTRACE_REPORT_INPUTS_H
#define GCTRACE_REPORT_INPUTS_H

#include "report/report.h"

typedef struct inputs inputs_t;

/*
 * `operands` ends with NULL. What a person should know of the logs is added to `warnings`, an array
 * of g_malloc()ed strings, here and when they are read.
 */
struct inputs *inputs_new(char *const *operands, GPtrArray *warnings, struct error *err);
void inputs_free(struct inputs *inputs);

/* The paths, and "-" for standard input, with NULL after the last. */
char *const *inputs_paths(const struct inputs *inputs);
/* Whether both have one file, by any name. */
bool inputs_overlap(const struct inputs *a, const struct inputs *b);

/*
 * Looks ahead for the time from the first record to the end of the last, which is NO_TIME if there
 * are none. It keeps a copy of what cannot be read twice.
 */
bool inputs_find_span(struct inputs *inputs, struct range *span, struct error *err);
bool inputs_read(struct inputs *inputs, struct report *report, struct error *err);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(inputs_t, inputs_free)

#endif
