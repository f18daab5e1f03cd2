/* How many pauses had each length, as a bar for each power of two. */
#ifndef GCTRACE_OUTPUT_TEXT_LENGTH_CHART_H
#define GCTRACE_OUTPUT_TEXT_LENGTH_CHART_H

#include "model/histogram.h"
#include "output/text/writer.h"

/* The lines that it would take: from the shortest pause's bar to the longest's. */
unsigned int length_chart_lines(const struct tally *pauses);
/* `block` is the one character that bars are made of. */
void put_length_chart(const struct writer *writer, const struct tally *pauses, const char *block);

#endif
