/*
 * The record in which Go's runtime finds its own code and its table of functions. Sections cannot
 * tell: an external linker puts C code before Go's, and folds the table into other data.
 */
#ifndef GCTRACE_RUNTIME_GO_MODULE_H
#define GCTRACE_RUNTIME_GO_MODULE_H

#include "elf/image.h"
#include "process/process.h"

struct go_module {
	uint64_t table;
	uint64_t table_size;
	uint64_t text;
};

/* From the process's memory, so in a PIE it is found only once the loader has relocated it. */
bool go_module_find(const struct process *process, const struct image *image,
		    struct go_module *module);

#endif
