/* Why the kernel refused to load or attach BPF programs. Its errno alone does not tell. */
#ifndef GCTRACE_TRACE_REFUSAL_H
#define GCTRACE_TRACE_REFUSAL_H

#include "base/error.h"

/* Sets `err` to the cause and the way out, and returns false. `why` is as in the failed load. */
bool refusal_explain(int error, bool why, struct error *err);
/*
 * False if uprobes may not be attached as perf events. Which capability that takes depends on the
 * kernel and on perf_event_paranoid, so it is tried. `type_path` has the number of their source.
 */
bool refusal_try_perf_uprobe(const char *type_path, struct error *err);

#endif
