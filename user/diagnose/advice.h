/* What to do about the main cause of a target's pauses. */
#ifndef GCTRACE_DIAGNOSE_ADVICE_H
#define GCTRACE_DIAGNOSE_ADVICE_H

#include "model/record.h"

/* One line, g_malloc()ed, or NULL if a summary's `why` supports none. */
char *advice_for(const struct why *why, struct maybe gc_threads);

#endif
