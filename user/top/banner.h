/* The lines above top's table. The caller ends them. */
#ifndef GCTRACE_TOP_BANNER_H
#define GCTRACE_TOP_BANNER_H

#include "output/text/writer.h"
#include "top/roster.h"

/* How many processes there are, and which time their figures cover. */
void banner_put_scope(const struct writer *writer, const struct roster *roster, bool recent);
/* What is wrong, whichever rows are in sight: the longest open pause, then counts. May be empty. */
void banner_put_alerts(const struct writer *writer, const struct roster *roster);

#endif
