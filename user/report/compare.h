/*
 * Pairs the targets of two reports. Pids differ between runs, so a program is known by its command
 * and runtime, and its workers are added up.
 */
#ifndef GCTRACE_REPORT_COMPARE_H
#define GCTRACE_REPORT_COMPARE_H

#include "report/target_report.h"

/*
 * Both hold struct target_report. Returns a new array of `comparison` records: the pairs, with the
 * worst in `after` first, and then the programs that only one side has.
 */
GPtrArray *compare_targets(const GPtrArray *before, const GPtrArray *after);
bool targets_have_program_of(const GPtrArray *targets, const struct target_report *target);

#endif
