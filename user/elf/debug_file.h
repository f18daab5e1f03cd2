/* Private to target/: the symbols that were stripped from an image, in a separate file. */
#ifndef GCTRACE_ELF_DEBUG_FILE_H
#define GCTRACE_ELF_DEBUG_FILE_H

#include "elf/image.h"
#include "elf/symbol_table.h"

/*
 * Fills `table` from the first sound debug file that matches the image, looking in the root of
 * `process`, unless that is NULL, and then in ours. Returns its path for g_free(), or NULL.
 */
char *debug_file_load(const struct image *image, const struct process *process,
		      struct symbol_table *table);

#endif
