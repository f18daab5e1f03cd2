/* What `gctrace heap` prints. */
#ifndef GCTRACE_OUTPUT_TEXT_CLASSES_H
#define GCTRACE_OUTPUT_TEXT_CLASSES_H

#include "output/text/writer.h"

/* A RECORD_HEAP. Its classes are in order of their growth, if they have any. */
void text_classes(const struct writer *writer, const struct record *record);

#endif
