/* The terminfo entry that the screen is drawn by. */
#ifndef GCTRACE_TOP_TERMINAL_TYPE_H
#define GCTRACE_TOP_TERMINAL_TYPE_H

#include <stdbool.h>

/*
 * Loads the entry for TERM, as setupterm() does. Where the machine has none, the static file uses
 * one that it carries, and changes TERM and TERMINFO so that newterm() finds the same.
 */
bool terminal_type_load(void);

#endif
