/*
 * Which records a report has had, so that overlapping logs count each once. A record is known by a
 * 60-bit hash of its type, target, time and other top-level values, however its line was written.
 * That takes 6 bytes a record. Of two million logs of a million records, one has two hashes alike.
 */
#ifndef GCTRACE_REPORT_SEEN_H
#define GCTRACE_REPORT_SEEN_H

#include "model/record.h"

#define SEEN_MAX_RECORDS 10000000

enum seen_outcome {
	SEEN_NEW,
	SEEN_BEFORE,
	SEEN_NO_ROOM, /* new, and will pass as new again */
};

struct seen;

struct seen *seen_new(void);
void seen_free(struct seen *seen);
enum seen_outcome seen_add(struct seen *seen, const struct record *record);

#endif
