/* What each key means. */
#ifndef GCTRACE_TOP_KEYS_H
#define GCTRACE_TOP_KEYS_H

#include "top/frame.h"

/* For a code from getch(). */
enum key key_of(int code);

#endif
