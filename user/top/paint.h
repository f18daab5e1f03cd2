/* Copies a frame to ncurses's screen. */
#ifndef GCTRACE_TOP_PAINT_H
#define GCTRACE_TOP_PAINT_H

#include "top/frame.h"

/* Once, after newterm(). */
void paint_prepare(void);
/* What does not fit is cut off. It blocks for as long as the terminal does. */
void paint(const struct frame *frame);

#endif
