/* Why a pause was long, as text. */
#ifndef GCTRACE_OUTPUT_TEXT_WHY_H
#define GCTRACE_OUTPUT_TEXT_WHY_H

#include "output/text/writer.h"

/* The last column of a pause's line, and any lines below it. */
void put_why(const struct writer *writer, const struct pause *pause);
/* The causes of a summary, ranked, and its advice. */
void put_causes(const struct writer *writer, const struct summary *summary);

#endif
