/*
 * Holds back what is written to stderr while the screen is up, where it would be drawn over and
 * lost. It takes the descriptor's place, and so also gets what libraries write. For the main
 * thread.
 */
#ifndef GCTRACE_TOP_MESSAGES_H
#define GCTRACE_TOP_MESSAGES_H

#include <glib.h>

/* Does nothing unless stderr is a terminal. */
void messages_hold(void);
/* Gives stderr back, and says them. */
void messages_release(void);
/* The same for a signal handler, as the process dies. */
void messages_release_at_once(void);

/* How many lines there have been, and when the latest came, on g_get_monotonic_time()'s clock. */
unsigned int messages_count(void);
gint64 messages_latest_us(void);
/* The latest of them, oldest first, without "gctrace: ". Free with g_strfreev(). */
char **messages_list(void);

#endif
