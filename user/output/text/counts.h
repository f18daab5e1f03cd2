/* A summary's counted tables: collections by cause, failures, and the threads that asked. */
#ifndef GCTRACE_OUTPUT_TEXT_COUNTS_H
#define GCTRACE_OUTPUT_TEXT_COUNTS_H

#include "output/text/writer.h"

/* Nothing if it has no rows. */
void put_counts(const struct writer *writer, const struct summary *summary, enum count_table table);

#endif
