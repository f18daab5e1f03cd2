/* The heap in words: a collection's pools and live set, and a summary's. */
#ifndef GCTRACE_OUTPUT_TEXT_HEAP_H
#define GCTRACE_OUTPUT_TEXT_HEAP_H

#include "output/text/writer.h"

/* The lines under a collection's own, if it has such figures. */
void put_pools(const struct writer *writer, const struct collection *collection);
/* A summary's heap as the latest collections left it, its rates and what was evacuated. */
void put_heap(const struct writer *writer, const struct summary *summary);

#endif
