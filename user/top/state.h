/* An entry's state in words: an open pause, how it ended, why it is not traced, its worst finding.
 */
#ifndef GCTRACE_TOP_STATE_H
#define GCTRACE_TOP_STATE_H

#include "output/text/writer.h"
#include "top/entry.h"

/* Free each with g_free(). */

/* "PAUSED 1.20s", "exited with code 3", "not traced: ..."; or NULL if it simply runs. */
char *state_of_process(const struct entry *entry);
/* That and its worst finding, in the fullest form that fits, or else in the shortest. */
char *state_within(const struct entry *entry, int columns);
enum colour state_colour(const struct entry *entry);

#endif
