/* Lines on a terminal, a pipe or a file that someone else opened, behind a queue. */
#ifndef GCTRACE_OUTPUT_STREAM_H
#define GCTRACE_OUTPUT_STREAM_H

#include "output/output.h"

/*
 * It does not own the descriptor. Its close waits for a slow reader, until a shutdown. On a
 * terminal the width is that of the window as each record comes, whatever the style says.
 */
struct output *stream_output_new(int fd, const struct format *format, const struct style *style);
/* From here to the exit, say() goes through a queue too, as stderr may be the same stalled pipe. */
void stream_queue_messages(void);

/* Whether colour is welcome there: on a terminal, unless NO_COLOR is set or TERM is dumb. */
bool stream_wants_colour(int fd);
/* The columns of the terminal, or DEFAULT_WIDTH if it is none. */
unsigned int stream_width(int fd);

/* The exit status after writing failed with this errno, or 0. Prints the reason for a failure. */
int output_status(int failure);

#endif
