/*
 * The terminal on stdout. A thread of its own makes every call to ncurses, so a terminal that is
 * frozen holds up nothing else. In the background, as after Ctrl-Z, the screen is taken down.
 */
#ifndef GCTRACE_TOP_SCREEN_H
#define GCTRACE_TOP_SCREEN_H

#include "top/frame.h"

#include <glib.h>
#include <stdbool.h>

/* Whether stdout is a terminal that ncurses can draw on. Says why a terminal is not. */
bool screen_is_possible(void);
/* After session_catch_signals(). `alarm` rings when there is a key, or a new size. */
void screen_open(GSource *alarm);
/* Restores the terminal, and says the messages that were held back. False if it never showed. */
bool screen_close(void);

struct size screen_size(void);
/* Takes the frame over. It replaces one that is still waiting. */
void screen_show(struct frame *frame);
enum key screen_take_key(void);

#endif
