/* The live set over the whole trace, as a line of a few characters. */
#ifndef GCTRACE_TOP_SPARKLINE_H
#define GCTRACE_TOP_SPARKLINE_H

#include "model/record.h"

/* `limit_bytes` may be 0. Empty with fewer than two points. Free with g_free(). */
char *sparkline_of(const struct summary *summary, uint64_t limit_bytes, size_t width, bool ascii);
/* From the first point to the last, as a share of the limit, or else of the largest. */
double sparkline_growth(const struct summary *summary, uint64_t limit_bytes);

#endif
