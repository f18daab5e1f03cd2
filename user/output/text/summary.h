/* The summary: totals, a table for each kind of histogram, and a chart of pause lengths. */
#ifndef GCTRACE_OUTPUT_TEXT_SUMMARY_H
#define GCTRACE_OUTPUT_TEXT_SUMMARY_H

#include "output/text/writer.h"

void text_summary(const struct writer *writer, const struct record *record);

#endif
