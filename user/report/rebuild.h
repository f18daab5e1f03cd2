/* A summary made from one target's events, counting as the kernel maps do in a live run. */
#ifndef GCTRACE_REPORT_REBUILD_H
#define GCTRACE_REPORT_REBUILD_H

#include "model/record.h"

struct rebuild;

struct rebuild *rebuild_new(void);
void rebuild_free(struct rebuild *rebuild);

void rebuild_add(struct rebuild *rebuild, const struct record *event);
size_t rebuild_histogram_count(const struct rebuild *rebuild);
/*
 * A summary with all that events tell: no target, time, `traced_ns`, losses or rankings. `attach`
 * may be NULL.
 */
struct record *rebuild_summary(const struct rebuild *rebuild, const struct record *attach);
/* The same without its histograms and `why`. */
struct record *rebuild_counts(const struct rebuild *rebuild);

#endif
