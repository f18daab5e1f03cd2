/* An instant for people, as DURATION() gives a length of time. */
#ifndef GCTRACE_MODEL_INSTANT_H
#define GCTRACE_MODEL_INSTANT_H

#include "model/words.h"

/* RFC 3339 in the local zone, to the millisecond, so that it can be given to --since. */
int instant_text(char *buffer, size_t size, uint64_t ns);
#define INSTANT(ns) (words_of(instant_text, known(ns)).text)

#endif
