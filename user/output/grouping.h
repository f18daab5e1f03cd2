/*
 * The step before a queue whose reader is a person, when there may be several targets. It holds
 * their summaries back, and writes one for each command, worst first. Of a command's many workers,
 * it names only the first few and those that have something to show.
 */
#ifndef GCTRACE_OUTPUT_GROUPING_H
#define GCTRACE_OUTPUT_GROUPING_H

#include "output/queue.h"

struct grouping;

struct grouping *grouping_new(struct queue *queue, const struct format *format,
			      const struct style *style);
/* Takes every record in turn, lent, with the style for its lines. */
void grouping_add(struct grouping *grouping, const struct style *style,
		  const struct record *record);
/* After each batch: writes the summaries of an interval, if it had any. */
void grouping_flush(struct grouping *grouping);
/* Writes the final summaries. */
void grouping_end(struct grouping *grouping);
/* After the queue, which may still point into it. */
void grouping_free(struct grouping *grouping);

#endif
