/* The ELF image behind one of a process's mappings, and its symbols. */
#ifndef GCTRACE_PROCESS_MAPPED_IMAGE_H
#define GCTRACE_PROCESS_MAPPED_IMAGE_H

#include "elf/symbols.h"
#include "process/mappings.h"

/* Reads the headers only. Refuses a truncated or corrupt file, and one for another machine. */
struct image *image_open(struct process *process, const struct mapping *mapping, struct error *err);
/* symbols_load(), with the debug files that the process can see. */
struct symbols *symbols_load_mapped(struct image *image, const struct process *process,
				    struct error *err);

#endif
