/* Where MM_ConcurrentGC keeps its status. That differs between builds, and no table says it. */
#ifndef GCTRACE_RUNTIME_OPENJ9_STATUS_H
#define GCTRACE_RUNTIME_OPENJ9_STATUS_H

#include "elf/symbols.h"

/* The offset as the library's code has it, or 0. The adapter checks it at each kickoff. */
uint32_t openj9_status_offset(const struct image *image, const struct symbols *symbols);

#endif
