/* A count for each label, of which a summary shows the largest. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_RANKING_H
#define GCTRACE_RUNTIME_HOTSPOT_RANKING_H

#include "model/record.h"

GHashTable *ranking_new(void);
/* Copies `label`, which is valid UTF-8. A count of 0 adds nothing. */
void ranking_count(GHashTable *ranking, const char *label, uint64_t count);
/* Adds its top rows to a summary, as the table `name`, which must be static. */
void ranking_store(GHashTable *ranking, const char *name, struct record *summary);

#endif
