/* The summary: totals, findings and the heap, then each table that has something to say. */
#ifndef GCTRACE_OUTPUT_TEXT_SUMMARY_H
#define GCTRACE_OUTPUT_TEXT_SUMMARY_H

#include "output/text/writer.h"

void text_summary(const struct writer *writer, const struct record *record);

#endif
