/*
 * The step before the outputs. It holds a stop-the-world collection back until its pause arrives,
 * so that the pause can be shown with it. It holds a bounded number, and lets go of one whose
 * pause never comes. Pauses and concurrent collections are never held.
 */
#ifndef GCTRACE_OUTPUT_JOIN_H
#define GCTRACE_OUTPUT_JOIN_H

#include "output/output.h"

struct join;

struct join *join_new(void);
/* Writes what it still holds, closes its outputs and frees itself. Returns an errno, or 0. */
int join_close(struct join *join);

/* The join owns the output from here on. */
void join_add_output(struct join *join, struct output *output);

/* Takes the record over. */
void join_push(struct join *join, struct record *record);
/* Call after each batch. False, with errno set, if an output cannot go on. */
bool join_flush(struct join *join);

#endif
