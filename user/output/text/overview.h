/* One line for each target of a report, to find the one that is in trouble. */
#ifndef GCTRACE_OUTPUT_TEXT_OVERVIEW_H
#define GCTRACE_OUTPUT_TEXT_OVERVIEW_H

#include "output/section.h"
#include "output/text/writer.h"

void text_overview(const struct writer *writer, const struct section *sections, size_t count);

#endif
