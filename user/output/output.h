/* Somewhere that records go. An output embeds this as its first member. */
#ifndef GCTRACE_OUTPUT_OUTPUT_H
#define GCTRACE_OUTPUT_OUTPUT_H

#include "output/format.h"

struct output {
	/* Must not block. The record is only lent. */
	void (*write)(struct output *output, const struct record *record);
	/* After each batch of records. False when there is no point in going on; errno says why. */
	bool (*flush)(struct output *output);
	/* Writes what is left, and frees the output. Returns an errno, or 0. */
	int (*close)(struct output *output);
};

#endif
