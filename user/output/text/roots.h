/* The tables of `gctrace roots`. */
#ifndef GCTRACE_OUTPUT_TEXT_ROOTS_H
#define GCTRACE_OUTPUT_TEXT_ROOTS_H

#include "output/text/writer.h"

void text_roots(const struct writer *writer, const struct record *record);

#endif
