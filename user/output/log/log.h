/*
 * --log: a queue (output/queue.h) in front of a set of rotating files. A slow or frozen disk costs
 * the log's records and nothing else.
 */
#ifndef GCTRACE_OUTPUT_LOG_LOG_H
#define GCTRACE_OUTPUT_LOG_LOG_H

#include "output/log/rotation.h"

struct log;

/* Checks the settings, and changes no file yet. May block. */
struct log *log_new(const struct log_settings *settings, struct error *err);
/* Opens the first file and writes what has been waiting. May block. */
void log_start(struct log *log);
/* Writes the rest, unless the disk hangs, and says how many records were lost. Returns that. */
uint64_t log_close(struct log *log);

/* These never block. The record is only lent. */
void log_write(struct log *log, const struct record *record);
void log_flush(struct log *log);
void log_get_state(struct log *log, struct log_state *state);

#endif
