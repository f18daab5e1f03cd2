/* A summary's counted tables: collections by cause, failures, and the threads that asked. */
#ifndef GCTRACE_OUTPUT_TEXT_COUNTS_H
#define GCTRACE_OUTPUT_TEXT_COUNTS_H

#include "output/text/writer.h"

/* The one cause of all the collections that a histogram counts, or else NULL. */
const char *only_cause(const struct summary *summary, const struct histogram *collections);
/* Whether the table of pauses has a row with that name and those figures. */
bool repeats_a_pause(const struct summary *summary, const char *name, struct maybe count,
		     struct maybe sum_ns);
/* Nothing if it only repeats the tables of pauses and of collections, with their only causes. */
void put_counts(const struct writer *writer, const struct summary *summary, enum count_table table);

#endif
