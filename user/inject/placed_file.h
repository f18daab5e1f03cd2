/* A file, put for a moment where a process looks for it: inside its root, and as its user. */
#ifndef GCTRACE_INJECT_PLACED_FILE_H
#define GCTRACE_INJECT_PLACED_FILE_H

#include "process/process.h"

typedef struct placed_file placed_file_t;

/* A new file whose name ends in `suffix`, in the first temporary directory that allows code. */
struct placed_file *placed_file_new(const struct process *process, const char *suffix,
				    const void *bytes, size_t size, struct error *err);
/* A new, empty file of just that name, or NULL with errno set. */
struct placed_file *placed_file_empty(const struct process *process, const char *directory,
				      const char *name);
/* As the process sees it. */
const char *placed_file_path(const struct placed_file *file);
/* Removes the file. A process that has it mapped keeps it. */
void placed_file_free(struct placed_file *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(placed_file_t, placed_file_free)

#endif
