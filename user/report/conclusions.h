/* The findings of a target in saved logs, once its summary is chosen. */
#ifndef GCTRACE_REPORT_CONCLUSIONS_H
#define GCTRACE_REPORT_CONCLUSIONS_H

#include "report/coverage.h"

/* A saved summary keeps the findings that it has. Any other gets them from the rules. */
void conclusions_draw(struct coverage *coverage);

#endif
