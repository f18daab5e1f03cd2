/* Somewhere that records go. An output embeds this as its first member. */
#ifndef GCTRACE_OUTPUT_OUTPUT_H
#define GCTRACE_OUTPUT_OUTPUT_H

#include "output/format.h"

#include <stdio.h>

struct output {
	/* The record is only lent. */
	void (*write)(struct output *output, const struct record *record);
	/* After each batch of records. False when there is no point in going on; errno says why. */
	bool (*flush)(struct output *output);
	void (*free)(struct output *output);
};

/* Writes to a descriptor that it does not own. */
struct output *stream_output_new(int fd, const struct format *format, const struct style *style);

/* Whether colour is welcome there: on a terminal, unless NO_COLOR is set or TERM is dumb. */
bool stream_wants_colour(int fd);

/* The exit status after writing failed with this errno, or 0. Prints the reason for a failure. */
int output_status(int failure);

#endif
