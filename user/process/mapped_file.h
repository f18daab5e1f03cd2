/* The file behind a mapping, whatever has become of its path. overlay.h has the one exception. */
#ifndef GCTRACE_PROCESS_MAPPED_FILE_H
#define GCTRACE_PROCESS_MAPPED_FILE_H

#include "process/mappings.h"

/* A read-only descriptor, or -1. Errors do not name the file. */
int mapped_file_open(const struct process *process, const struct mapping *mapping,
		     struct error *err);
/* One try, for any mapping of a file, by the range that it has; -1 with errno set. */
int mapped_file_open_range(const struct process *process, uint64_t start, uint64_t end);
/* Sets `err` to what the errno of such an open means. */
void mapped_file_explain(struct error *err, int cause);

#endif
