/*
 * What the static file carries in place of files on the machine. packaging/static/carried.c defines
 * these. In any other build their addresses are NULL.
 */
#ifndef GCTRACE_BASE_CARRIED_H
#define GCTRACE_BASE_CARRIED_H

/* libgctrace-jvmti.so */
extern const char carried_agent[] __attribute__((weak));
extern const char carried_agent_end[] __attribute__((weak));

/* A line for each type of terminal: its name, a space, and its terminfo entry as "b64:...". */
extern const char carried_terminals[] __attribute__((weak));

#endif
