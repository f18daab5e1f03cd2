/*
 * A phase is known by its whole path, since one name may stand under several parents. A path is the
 * names from the top level down, with " > " between them.
 */
#ifndef GCTRACE_MODEL_PHASE_PATH_H
#define GCTRACE_MODEL_PHASE_PATH_H

#include "model/record.h"

/* Either may be NULL: no parent, or no name. Free the result with g_free(). */
char *phase_path_text(const char *parent, const char *name);
/* The reverse. `path` may be NULL. Free the result with g_strfreev(). */
char **phase_path_names(const char *path);

struct phase_row {
	const struct histogram *histogram;
	unsigned int depth;
	bool is_orphan; /* part of a phase that is not among the rows */
};

/*
 * The `limit` longest of a summary's phases, as an array of struct phase_row. Each is followed by
 * its parts, longest first. `more` is set to the number left out.
 */
GArray *phase_rows(const struct summary *summary, size_t limit, size_t *more);
/* A row's label, indented. Free it with g_free(). */
char *phase_row_label(const struct phase_row *row);

#endif
