/* What a collection evacuated, or all of a summary's together, as text. */
#ifndef GCTRACE_OUTPUT_TEXT_EVACUATION_H
#define GCTRACE_OUTPUT_TEXT_EVACUATION_H

#include "output/text/writer.h"

/* "cset_regions 12, bytes_copied 3.10M, ..." after `lead`, as a line, if any field is known. */
void put_evacuation(const struct writer *writer, const char *lead, const struct maybe *figures);

#endif
