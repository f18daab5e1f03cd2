/* Why a pause was long, as text. */
#ifndef GCTRACE_OUTPUT_TEXT_WHY_H
#define GCTRACE_OUTPUT_TEXT_WHY_H

#include "output/text/writer.h"

/* The last column of a pause's line, which it does not end. */
void put_main_causes(const struct writer *writer, const struct pause *pause);
/* A line below it, if a thread of the runtime was held up beyond the pause's end. */
void put_wait_after_pause(const struct writer *writer, const struct pause *pause);
/* Both of those, without the other columns. */
void put_why(const struct writer *writer, const struct pause *pause);
/* The causes of a summary, ranked. */
void put_causes(const struct writer *writer, const struct summary *summary);

#endif
