/* One line for each pause, concurrent collection, stall and so on, in common columns. */
#ifndef GCTRACE_OUTPUT_TEXT_EVENT_H
#define GCTRACE_OUTPUT_TEXT_EVENT_H

#include "output/text/writer.h"

void text_event(const struct writer *writer, const struct record *record);

#endif
