/* The saved logs among the files of a folder. */
#ifndef GCTRACE_REPORT_FOLDER_H
#define GCTRACE_REPORT_FOLDER_H

#include "base/error.h"

#include <glib.h>

/*
 * Appends their paths, oldest first, and a warning for what it passes over; both are arrays of
 * g_malloc()ed strings. Fails if there is no log.
 */
bool folder_find_logs(const char *folder, GPtrArray *paths, GPtrArray *warnings, struct error *err);
/* Reads up to its first record. `why` says what it is instead. */
bool file_is_a_log(const char *path, struct error *why);
/* The cause for an errno, with the way out if there is one. */
const char *cannot_read_because(int failure);

#endif
