/* Words for the adapter's names. They are those of the verbose GC log, where it has any. */
#ifndef GCTRACE_RUNTIME_OPENJ9_NAMES_H
#define GCTRACE_RUNTIME_OPENJ9_NAMES_H

#include <stdint.h>

/* A number that no table has is shown as a number. Free with g_free(). */
char *openj9_name(uint64_t name);

#endif
