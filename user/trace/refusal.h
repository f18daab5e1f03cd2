/* Why the kernel refused to load BPF programs. Its errno alone does not tell. */
#ifndef GCTRACE_TRACE_REFUSAL_H
#define GCTRACE_TRACE_REFUSAL_H

#include "base/error.h"

/* Sets `err` to the cause and the way out, and returns false. `why` is as in the failed load. */
bool refusal_explain(int error, bool why, struct error *err);

#endif
