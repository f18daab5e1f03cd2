/* Tells apart the runtimes of a process that has more than one, for lines that show only a pid. */
#ifndef GCTRACE_OUTPUT_LABELS_H
#define GCTRACE_OUTPUT_LABELS_H

#include "model/record.h"

struct labels;

struct labels *labels_new(void);
void labels_free(struct labels *labels);

/* Takes every record in turn. Returns its runtime's name, valid until the next call, or NULL. */
const char *labels_follow(struct labels *labels, const struct record *record);

#endif
