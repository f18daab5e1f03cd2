/* What a target is and what can be seen of it: a trace's header, `info` and `list`. */
#ifndef GCTRACE_OUTPUT_TEXT_DESCRIPTION_H
#define GCTRACE_OUTPUT_TEXT_DESCRIPTION_H

#include "output/text/writer.h"

/* Above the rows of RECORD_PROCESS. */
void text_list_heads(const struct style *style, GString *out);
void text_description(const struct writer *writer, const struct record *record);

#endif
