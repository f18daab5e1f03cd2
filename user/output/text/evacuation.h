/* What a collection evacuated, or all of a summary's together, as text. */
#ifndef GCTRACE_OUTPUT_TEXT_EVACUATION_H
#define GCTRACE_OUTPUT_TEXT_EVACUATION_H

#include "output/text/writer.h"

/*
 * "12 regions chosen (24.0M in use before), 3.10M copied, ..." after `lead`, as a line, if there is
 * anything to tell. A zero is told only of the regions chosen and the bytes copied.
 */
void put_evacuation(const struct writer *writer, const char *lead, const struct maybe *figures);

#endif
