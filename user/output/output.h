/*
 * The interface of anything that takes a stream of records, such as stdout, the log or a report.
 * Each embeds this struct as its first member, and the join (join.h) calls it.
 */
#ifndef GCTRACE_OUTPUT_OUTPUT_H
#define GCTRACE_OUTPUT_OUTPUT_H

#include "output/format.h"

struct output {
	/* The record is only lent. The output of a live trace must not block. */
	void (*write)(struct output *output, const struct record *record);
	/* After each batch of records. False when there is no point in going on; errno says why. */
	bool (*flush)(struct output *output);
	/* Writes what is left, and frees the output. Returns an errno, or 0. */
	int (*close)(struct output *output);
};

/* For an output that only collects, and that its maker frees. */
static inline bool output_needs_no_flush(struct output *output G_GNUC_UNUSED)
{
	return true;
}

static inline int output_needs_no_close(struct output *output G_GNUC_UNUSED)
{
	return 0;
}

#endif
