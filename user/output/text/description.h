/* What a target is and what can be seen of it: a trace's header, `info` and `list`. */
#ifndef GCTRACE_OUTPUT_TEXT_DESCRIPTION_H
#define GCTRACE_OUTPUT_TEXT_DESCRIPTION_H

#include "output/text/writer.h"

/* The columns of a RECORD_PROCESS. */
#define TEXT_LIST_HEADING "PID      RUNTIME   VERSION                       COLLECTOR   COMMAND\n"

void text_description(const struct writer *writer, const struct record *record);

#endif
