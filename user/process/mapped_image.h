/* The ELF image behind one of a process's mappings, and its symbols. */
#ifndef GCTRACE_PROCESS_MAPPED_IMAGE_H
#define GCTRACE_PROCESS_MAPPED_IMAGE_H

#include "elf/symbols.h"
#include "process/mappings.h"

/* Reads the headers only. Refuses a truncated or corrupt file, and one for another machine. */
struct image *image_open(struct process *process, const struct mapping *mapping, struct error *err);
/*
 * Where the mapped file is out of reach (see overlay.h), this gives the copy that took its place,
 * and sets `is_copy` and `err`. That is good only to tell what kind of file it was.
 */
struct image *image_open_or_copy(struct process *process, const struct mapping *mapping,
				 bool *is_copy, struct error *err);
/* symbols_load(), with the debug files that the process can see. */
struct symbols *symbols_load_mapped(struct image *image, const struct process *process,
				    struct error *err);

#endif
