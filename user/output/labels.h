/*
 * Text lines show only a pid, which is not enough where one process has two runtimes. This follows
 * the records of an output, and says when a line needs the runtime's name too.
 */
#ifndef GCTRACE_OUTPUT_LABELS_H
#define GCTRACE_OUTPUT_LABELS_H

#include "model/record.h"

struct labels;

struct labels *labels_new(void);
void labels_free(struct labels *labels);

/* Takes every record in turn. Returns its runtime's name, valid until the next call, or NULL. */
const char *labels_follow(struct labels *labels, const struct record *record);

#endif
