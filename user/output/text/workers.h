/* The table of a command's worst workers, which goes with their summary. */
#ifndef GCTRACE_OUTPUT_TEXT_WORKERS_H
#define GCTRACE_OUTPUT_TEXT_WORKERS_H

#include "output/group.h"
#include "output/text/writer.h"

void text_workers(const struct writer *writer, const struct group *group);

#endif
