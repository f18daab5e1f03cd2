/* A saved log into records: its text (log_text.h), its lines (log_line.h), and what they hold. */
#ifndef GCTRACE_REPORT_LOG_READER_H
#define GCTRACE_REPORT_LOG_READER_H

#include "report/log_records.h"

/*
 * Reads a whole log, and closes the descriptor. `take` is called in order, from any thread.
 * An error begins "NAME:".
 */
bool log_read_fd(struct log_reader *reader, int fd, struct error *err);

#endif
