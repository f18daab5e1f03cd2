/*
 * A line's time, without parsing its JSON. A range such as "the last ten minutes" needs the log's
 * end before the log is read, and with this the look ahead parses only a few lines.
 */
#ifndef GCTRACE_REPORT_SKIM_H
#define GCTRACE_REPORT_SKIM_H

#include "report/log_line.h"
#include "report/range.h"

/*
 * Sets *span to a stretch that holds the line's record, if it has one. False unless the line is
 * spelt just as gctrace writes it. Thread-safe.
 */
bool skim_line(const struct log_line *line, struct range *span);

#endif
