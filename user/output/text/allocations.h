/* What --alloc adds to a summary: classes, threads and stacks, by their bytes. */
#ifndef GCTRACE_OUTPUT_TEXT_ALLOCATIONS_H
#define GCTRACE_OUTPUT_TEXT_ALLOCATIONS_H

#include "output/text/writer.h"

void put_allocations(const struct writer *writer, const struct allocations *all);

#endif
