/* Somewhere that records go. An output embeds this as its first member. */
#ifndef GCTRACE_OUTPUT_OUTPUT_H
#define GCTRACE_OUTPUT_OUTPUT_H

#include "model/record.h"

#include <stdio.h>

struct output {
	/* The record is only lent. */
	void (*write)(struct output *output, const struct record *record);
	/* After each batch of records. False when there is no point in going on; errno says why. */
	bool (*flush)(struct output *output);
	void (*free)(struct output *output);
};

/* How records are turned into lines. */
struct format {
	bool json;
	bool colour;
	bool phases;	     /* phases and evacuation under each line */
	bool pids;	     /* a column for the pid, as there may be several */
	const char *runtime; /* a label for the record at hand, or NULL */
};

/* Appends a record's lines, of which there may be none. */
void format_record(const struct format *format, const struct record *record, GString *out);

/* Writes to a descriptor that it does not own. */
struct output *stream_output_new(int fd, const struct format *format);

/* Whether colour is welcome there: on a terminal, unless NO_COLOR is set or TERM is dumb. */
bool stream_wants_colour(int fd);

#endif
